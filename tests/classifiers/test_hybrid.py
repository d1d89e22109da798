import jax
import numpy as np
import pytest
from scipy.special import expit, softmax

from leafboard_classifiers.hybrid import mlp, search, space
from leafboard_classifiers.hybrid.estimator import FixedANN, HybridANN
from leafboard_classifiers.hybrid.space import Structure
from simulated import spectra

OPTIMIZERS = ["hs", "ba", "ica"]
NUMPY_TRANSFERS = {
    "satlins": lambda z: np.clip(z, -1, 1),
    "radbas": lambda z: np.exp(-(z**2)),
    "softmax": lambda z: softmax(z, axis=1),
    "purelin": lambda z: z,
    "tansig": np.tanh,
    "logsig": expit,
    "poslin": lambda z: np.maximum(z, 0),
}


def bowl(structure):
    return abs(structure.neurons[0] - 17) / 25 + (structure.transfers[0] != "tansig") / 4


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
@pytest.mark.parametrize("cost", [bowl, lambda structure: 0.0])
@pytest.mark.parametrize("budget", [1, 13, 40, 300])
def test_the_budget_is_exact_and_no_structure_is_trained_twice(optimizer, cost, budget):
    calls = []
    rng = np.random.default_rng(budget)
    search.search(optimizer, lambda s: calls.append(s) or cost(s), budget, 10, rng)
    assert len(calls) == len(set(calls)) == budget


@pytest.mark.parametrize("optimizer", OPTIMIZERS)
def test_the_search_moves_towards_lower_cost(optimizer):
    runs = [search.search(optimizer, bowl, 60, 10, np.random.default_rng(s)) for s in range(10)]
    costs = np.array([list(found.costs.values()) for found in runs])
    assert costs[:, 30:].mean() < 0.85 * costs[:, :10].mean()


def test_a_search_that_repeats_itself_restarts_and_says_so(monkeypatch):
    stuck = search.HS.DevHS  # It copies the best harmony over and over.
    monkeypatch.setitem(search.OPTIMIZERS, "hs", lambda size: stuck(1000, size, c_r=0.999999))
    model = HybridANN("hs", evaluations=25, epochs=1, random_state=0).fit(*spectra())
    assert model.diagnostics()["restarts"] == 2
    assert len(model.diagnostics()["search_errors"]) == 25
    assert "restarted" in model.diagnostics()["notes"][0]


def test_random_search_has_the_same_budget_and_ignores_the_costs():
    one, other = (
        search.search("random", c, 40, 10, np.random.default_rng(0)) for c in (bowl, lambda s: 0)
    )
    assert len(one.costs) == 40
    assert list(one.costs) == list(other.costs)


def test_the_cube_covers_the_whole_space():
    points = np.random.default_rng(0).uniform(-1, 1, (2000, space.GENES))
    structures = [space.decode(p) for p in (*points, np.ones(space.GENES), -np.ones(space.GENES))]
    assert {len(s.neurons) for s in structures} == {1, 2, 3}
    assert {n for s in structures for n in s.neurons} == set(range(1, 26))
    assert {t for s in structures for t in s.transfers} == set(NUMPY_TRANSFERS)
    assert {s.training for s in structures} == {"trainlm", "trainscg", "trainrp", "traingdm"}


@pytest.mark.parametrize("transfer", NUMPY_TRANSFERS)
@pytest.mark.parametrize("neurons", [(4,), (25, 3), (9, 17, 23)])
def test_the_padded_network_equals_a_plain_one(transfer, neurons):
    rng = np.random.default_rng(0)
    structure = Structure(neurons, (transfer,) * len(neurons), "trainrp")
    padded = jax.tree.map(
        lambda w: rng.normal(0, 0.3, w.shape).astype("f4"),
        mlp.initial_weights(structure, 6, 3, rng),
    )
    h = X = rng.normal(size=(10, 6))
    for (kernel, bias), width in zip(padded, neurons, strict=False):
        h = NUMPY_TRANSFERS[transfer](h @ kernel[:width, : h.shape[1]].T + bias[:width].T)
    expected = softmax(h @ padded[-1][0][:, : h.shape[1]].T + padded[-1][1].T, axis=1)
    np.testing.assert_allclose(mlp.probabilities(padded, structure, X), expected, atol=1e-5)


@pytest.mark.parametrize("training", ["trainlm", "trainscg", "trainrp"])
def test_it_learns_what_no_line_can(training):
    X = np.random.default_rng(0).uniform(-1, 1, (600, 2))
    y = X[:, 0] * X[:, 1] > 0
    model = FixedANN((10,), ("tansig",), training, random_state=0).fit(X[:400], y[:400])
    assert model.score(X[400:], y[400:]) > 0.9


def test_other_structures_and_similar_folds_compile_nothing():
    X, y, _ = spectra()
    HybridANN(evaluations=20, epochs=1, random_state=0).fit(X, y)
    again = HybridANN(evaluations=15, epochs=2, random_state=1).fit(X[:-5], y[:-5])
    assert again.diagnostics()["compile_s"] == 0


def test_without_validation_it_searches_on_inner_folds_that_keep_groups_whole(monkeypatch):
    X, y, groups = spectra(rows=60)
    seen, batch = [], mlp.Batch.of
    monkeypatch.setattr(mlp.Batch, "of", lambda rows, n: seen.append(rows.groups) or batch(rows, n))
    model = HybridANN(evaluations=2, epochs=5).fit(X, y, groups)
    assert model.diagnostics()["notes"] == ["no usable validation set: judged by inner folds"]
    assert len(seen) == 6
    assert all(not set(a) & set(b) for a, b in zip(seen[::2], seen[1::2], strict=True))


def test_decay_shrinks_the_weights_and_refits_add_networks():
    X, y, groups = spectra()
    plain, decayed = (
        FixedANN(epochs=60, decay=decay, refits=2, random_state=0).fit(X, y, groups)
        for decay in (0, 0.05)
    )
    sizes = [np.abs(model.networks_[-1][0][0]).mean() for model in (plain, decayed)]
    assert sizes[1] < sizes[0] / 2
    assert len(plain.networks_) == len(FixedANN(epochs=1).fit(X, y, groups).networks_) + 2
    assert decayed.score(*spectra(seed=1)[:2]) > 0.9
