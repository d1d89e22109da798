import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.ensemble import auto
from leafboard_classifiers.ensemble.auto import Auto

pytestmark = pytest.mark.filterwarnings("error")


def smooth(y, bands=48, effect=0.1, seed=0):
    """Simulated spectra of varied brightness, with a bump for each class."""
    rng, position = np.random.default_rng(seed), np.linspace(0, 1, bands)
    bumps = np.exp(-(((position - (y[:, None] + 0.5) / (y.max() + 1)) / 0.04) ** 2))
    clean = rng.uniform(0.7, 1.3, (len(y), 1)) * (0.3 + 0.2 * position + effect * bumps)
    return clean + 0.003 * rng.normal(size=clean.shape)


@pytest.fixture(params=["exact", "streamed"])
def solver(request, monkeypatch):
    if request.param == "streamed":
        monkeypatch.setattr(auto, "_SCREENING_ROWS", 40)
        monkeypatch.setattr(auto, "_LANDMARKS", 50)


Y = np.arange(60) % 3
AWKWARD = {
    "plain": lambda X: X,
    "negative": lambda X: X - 0.45,
    "tiny units": lambda X: X * 1e-200,
    "huge units": lambda X: X * 1e200,
    "an offset": lambda X: X + 1e4,
    "dead bands": lambda X: np.c_[np.zeros((len(X), 60)), X, np.full((len(X), 3), 0.7)],
    "a row of zeros": lambda X: np.r_[0 * X[:1], X[1:]],
    "a row of no data": lambda X: np.r_[0 * X[:1] - 3.4e38, X[1:]],
    "a wild value": lambda X: np.where(X[0, 5] == X, 1e30, X),
    "two bands": lambda X: X[:, [8, 24]],
    "repeated bands": lambda X: np.repeat(X, 14, axis=1),
}


@pytest.mark.parametrize("change", AWKWARD.values(), ids=AWKWARD)
def test_awkward_values(change, solver):
    X, new = (change(smooth(Y, effect=0.3, seed=seed)) for seed in (0, 1))
    assert Auto(0).fit(X, Y).score(new, Y) > 0.9


@pytest.mark.parametrize(("classes", "each"), [(2, 2), (3, 2), (26, 3)])
def test_few_rows_for_each_class(classes, each, solver):
    y = np.arange(classes * each) % classes
    assert Auto(0).fit(smooth(y), y).score(smooth(y, seed=1), y) > 0.9


def test_with_one_row_for_each_class_it_fits_them_but_is_unsure():
    y = np.arange(3)
    probabilities = Auto().fit(smooth(y), y).predict_proba(smooth(y))
    assert probabilities.argmax(axis=1).tolist() == [0, 1, 2]
    assert probabilities.max() < 0.5


def test_without_any_evidence_it_gives_the_class_sizes():
    y = np.arange(100) < 20
    model = Auto().fit(np.ones((100, 30)), y)
    np.testing.assert_allclose(model.predict_proba(np.zeros((1, 30))), [[0.8, 0.2]], atol=0.03)


def test_the_memory_of_a_group_is_not_taken_for_skill(solver):
    rng, groups = np.random.default_rng(0), np.arange(240) // 6
    X, y = rng.normal(size=(40, 20))[groups] + 0.05 * rng.normal(size=(240, 20)), groups % 2
    fooled, fair = Auto(0).fit(X, y), Auto(0).fit(X, y, groups)
    assert fair.diagnostics()["selection_accuracy"] < 0.75
    assert fooled.diagnostics()["selection_accuracy"] > 0.95
    assert fair.predict_proba(rng.normal(size=(200, 20))).max(axis=1).mean() < 0.75


def test_a_class_in_one_group_is_learned_but_not_scored(solver):
    groups = np.where(Y == 0, -1, np.arange(60) // 6)
    model = Auto(0).fit(smooth(Y), Y, groups)
    assert model.diagnostics()["selection_accuracy"] == model.score(smooth(Y, seed=1), Y) == 1
    assert not model.diagnostics()["notes"]


def test_with_a_group_for_each_class_it_tunes_on_rows_and_says_so(solver):
    model = Auto(0).fit(smooth(Y), Y, groups=Y)
    assert model.score(smooth(Y, seed=1), Y) == 1
    assert "too few groups" in model.diagnostics()["notes"][0]


def test_blends_never_reach_it():
    plain, asked = (CandidateModel(Auto(), 0, augment=n).fit(smooth(Y), Y) for n in (0, 3))
    np.testing.assert_array_equal(
        plain.class_scores(smooth(Y))[0], asked.class_scores(smooth(Y))[0]
    )
    assert "not augmented" in asked.diagnostics()["notes"][0]


def test_probabilities_are_near_the_true_ones_with_unequal_classes():
    rng = np.random.default_rng(0)
    y = rng.random(1000) < 0.15
    X = rng.normal(size=(1000, 3)) + np.outer(y, [1.5, 0, 0])
    truth = expit(1.5 * X[500:, 0] - 1.5**2 / 2 + np.log(0.15 / 0.85))
    ours = Auto().fit(X[:500], y[:500]).predict_proba(X[500:])[:, 1]
    assert np.abs(ours - truth).mean() < 0.05


def test_features_may_each_have_their_own_unit_and_a_curved_boundary():
    X = np.random.default_rng(0).normal(size=(300, 3))
    y, units = np.hypot(X[:, 0], X[:, 1]) > 1.2, [1e-4, 1, 1e5]
    model, other = (Auto().fit(values[:200], y[:200]) for values in (X, X * units))
    assert model.score(X[200:], y[200:]) > 0.85
    np.testing.assert_allclose(other.predict_proba(X * units), model.predict_proba(X), atol=1e-3)
    assert model.diagnostics()["treated_as"] == "features"
    assert "RBF" in model.diagnostics()["chosen"]


def test_it_finds_and_names_the_stretch_that_matters():
    rng, y = np.random.default_rng(0), np.arange(150) % 2
    X = 5 + rng.normal(size=(150, 1)) + 0.1 * rng.normal(size=(150, 96))
    X[:, 74:94] += 0.3 * np.outer(y * rng.choice([-1, 1], 150), np.sin(np.arange(20)))
    told = Auto().fit(X, y).diagnostics()
    assert told["treated_as"] == "spectra"
    stretches = {name[-3:]: share for name, share in told["members"].items() if "part" in name}
    assert set(stretches) <= {"2/2", "3/3", "4/4", "5/6", "6/6"}
    assert sum(stretches.values()) > 0.4
    assert sum(told["members"].values()) == pytest.approx(1, abs=0.01)


def test_beats_every_published_peer_on_eight_crops(shared):
    table = pd.read_csv(shared / "spectra" / "eight_crops.csv")
    y, folds = table.pop("label"), table.pop("split")
    tests = [folds == fold for fold in folds.unique()]
    right = [Auto().fit(table[~t], y[~t]).predict(table[t]) == y[t] for t in tests]
    assert np.concatenate(right).mean() > 0.93


def test_an_empty_view_learns_nothing_from_which_group_is_missing():
    groups = np.arange(360) // 30
    noise = np.random.default_rng(0).normal(size=(360, 1))  # Its SNV is empty.
    assert Auto(0).fit(noise, groups % 3, groups).diagnostics()["selection_accuracy"] < 0.5
