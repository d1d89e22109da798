import jax
import numpy as np
import pytest
from scipy.special import softmax
from sklearn.metrics import log_loss

from leafboard_classifiers import create
from leafboard_classifiers.base import Rows
from leafboard_classifiers.networks import graph, models
from leafboard_classifiers.networks.architectures import ARCHITECTURES, CNN1
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.linear_start import linear_start
from leafboard_classifiers.networks.program import program
from leafboard_classifiers.networks.training import Schedule, train
from simulated import spectra


@pytest.mark.parametrize(
    ("name", "bands", "count"),
    [
        ("cnn1", 322, 70_084),
        ("cnn2", 322, 574_660),
        ("cnn3", 322, 1_036_036),
        ("cnn4", 322, 1_822_980),
        ("cnn-2023", 327, 1_036_356),
    ],
)
def test_published_parameter_counts(name, bands, count):
    model = program(models.conv_net, bands, 4, ARCHITECTURES[name], None).model
    assert model.count_params() == count


@pytest.mark.parametrize("smoothing", [0, 0.3])
def test_our_loop_equals_keras_fit(smoothing):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(10, 32)).astype("f4"), rng.integers(3, size=10)
    ours = program(models.conv_net, 32, 3, CNN1, None)
    stock = models.conv_net(32, 3, CNN1, None)
    stock.set_weights(ours.initial_weights(np.random.default_rng(1)).trainable)
    loss = keras.losses.CategoricalCrossentropy(from_logits=True, label_smoothing=smoothing)
    plain = keras.metrics.CategoricalCrossentropy("plain", from_logits=True)
    stock.compile(keras.optimizers.Adam(0.001), loss, metrics=[plain])
    history = stock.fit(X[..., None], np.eye(3)[y], batch_size=12, epochs=5, verbose=0).history
    # Ten rows in a batch of twelve: the two rows that fill it up must not count.
    schedule = Schedule(5, 12, 0.001, None, smoothing=smoothing)
    _, trained = train(ours, Rows(X, y), None, schedule, np.random.default_rng(1))
    np.testing.assert_allclose(trained.training_loss, history["plain"], rtol=2e-3)


def test_one_cycle_rises_for_a_fifth_and_falls_to_nothing():
    schedule = Schedule(10, 12, 0.5, None, one_cycle=True)
    rates = np.concatenate([schedule.rates(epoch, 100) for epoch in range(1, 11)])
    expected = np.r_[np.linspace(0, 0.5, 200), np.linspace(0.5, 0, 800)]
    np.testing.assert_allclose(rates, expected, atol=0.002)


def test_noise_is_fresh_in_each_epoch_and_leaves_the_rows_as_they_were():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(24, 32)).astype("f4"), rng.integers(3, size=24)
    before, ours = X.copy(), program(models.conv_net, 32, 3, CNN1, None)
    still, noisy = (
        train(ours, Rows(X, y), None, Schedule(2, 12, 0.0, None, noise=n), rng)[1].training_loss
        for n in (0, 3)
    )
    assert still[0] == pytest.approx(still[1], rel=1e-5)
    assert noisy[0] != pytest.approx(noisy[1], rel=1e-3)
    np.testing.assert_array_equal(X, before)


def test_few_rows_get_more_epochs():
    X, y, _ = spectra(rows=36)
    facts = create("cnn1", epochs=2, min_steps=20, patience=None).fit(X, y).diagnostics()
    assert len(facts["training_loss"]) == 7


def test_a_linear_start_passes_both_signs_through_the_relus():
    rng, ours = np.random.default_rng(0), program(models.conv_net, 32, 3, CNN1, None, True)
    weights = linear_start(ours.model, ours.initial_weights(rng), rng)
    one, other = 0.01 * rng.normal(size=(2, 5, 32))
    assert not ours.outputs(weights, one).any()
    # Read through the twins' differences, the features must be odd: f(-x) is -f(x).
    kernel = weights.trainable[-2]
    half = rng.normal(size=(len(kernel) // 128, 64, 3)).astype("f4")
    weights.trainable[-2] = np.concatenate([half, -half], axis=1).reshape(kernel.shape)
    outputs = [ours.outputs(weights, values) for values in (one, -one, other)]
    np.testing.assert_allclose(outputs[1], -outputs[0], atol=1e-4)
    assert np.abs(outputs[2] - outputs[0]).max() > 0.01


def test_early_stopping_restores_the_best_epoch():
    X, y, _ = spectra(effect=0.7)
    model = create("cnn1", patience=3, random_state=0).fit(
        X[:180], y[:180], None, (X[180:], y[180:])
    )
    facts = model.diagnostics()
    losses = facts["validation_loss"]
    assert len(losses) == max(facts["best_epoch"], np.argmin(losses) + 1) + 3 < 200
    kept = losses[facts["best_epoch"] - 1]
    assert log_loss(y[180:], model.predict_proba(X[180:])) == pytest.approx(kept)
    assert 1 - model.score(X[180:], y[180:]) == pytest.approx(min(facts["validation_error"]))


def test_scaling_never_sees_the_validation_rows():
    X, y, _ = spectra()
    model = create("cnn1", epochs=1).fit(X[:180], y[:180], validation=(X[180:] + 9, y[180:]))
    np.testing.assert_allclose(model.mean_, X[:180].mean(axis=0))


def test_it_says_when_it_pads_and_when_it_cannot_stop_early():
    X, y, _ = spectra(rows=30, bands=8)
    facts = create("cnn1", epochs=9, patience=1).fit(X, y).diagnostics()
    assert len(facts["training_loss"]) == 9
    assert facts["notes"] == [
        "no usable validation set: trained a fixed 9 epochs",
        "padded 8 bands to the 22 that it needs",
    ]


def test_a_graph_of_bands_needs_no_padding():
    X, y, _ = spectra(rows=30, bands=8)
    model = create("gcn", nodes="bands", epochs=1, patience=None).fit(X, y)
    assert model.diagnostics()["notes"] == []


def test_diverging_is_an_error():
    X, y, _ = spectra()
    with pytest.raises(FloatingPointError, match="diverged"):
        create("cnn1", epochs=3, learning_rate=1e30).fit(X, y)


@pytest.mark.parametrize(("reading", "gates"), [("bands", 32), ("literal", 1)])
def test_attention_gates_each_band_or_the_whole_spectrum(reading, gates):
    model = models.conv_net(32, 3, CNN1, reading)
    X = np.random.default_rng(0).normal(size=(5, 32, 1))
    gate = np.asarray(keras.Model(model.input, model.get_layer("gate").output)(X))
    assert gate.shape == (5, gates, 1)
    assert ((gate > 0) & (gate < 1)).all()


def test_the_complete_graph_collapses_to_the_general_form():
    nodes = np.random.default_rng(0).normal(size=(2, 7, 5)).astype("f4")
    collapsed, general = (graph.GraphConvolution(4, a) for a in (None, np.full((7, 7), 1 / 7)))
    one, each = collapsed(nodes), general(nodes)
    general.set_weights(collapsed.get_weights())
    np.testing.assert_allclose(general(nodes), np.broadcast_to(one, each.shape), atol=1e-6)


def test_neighbours_are_bins_that_touch_or_overlap():
    joined = graph.neighbour_adjacency((1, 4)) > 0
    assert joined[0].all()
    assert joined[1].tolist() == [True, True, True, False, False]


def test_the_pyramid_averages_regions_and_takes_each_bins_maximum():
    maps = np.array([1, 3, 0, 10, 4, 4, 8, 0], "f4").reshape(1, 8, 1)
    nodes = jax.device_get(graph.Pyramid(4, (1, 2, 4))(maps))
    assert nodes.ravel().tolist() == [5, 5, 4, 2, 5, 4, 4]
    np.testing.assert_allclose(graph.region_weights(3, 8).sum(axis=1), 1)


def test_an_epoch_takes_every_row_once_however_many_there_are():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1000, 32)), rng.integers(3, size=1000)
    ours = program(models.conv_net, 32, 3, CNN1, None)
    weights, history = train(ours, Rows(X, y), None, Schedule(1, 12, 0.0, None), rng)
    expected = log_loss(y, softmax(ours.outputs(weights, X), axis=1))
    assert history.training_loss == pytest.approx([expected], rel=1e-5)


@pytest.mark.parametrize(("name", "millions"), [("alexnet", 54.7), ("vgg16", 30.1)])
def test_the_large_networks_have_the_published_sizes(name, millions):
    model = program(models.conv_net, 327, 4, ARCHITECTURES[name], None).model
    assert model.count_params() / 1e6 == pytest.approx(millions, abs=0.1)


@pytest.mark.parametrize("name", ["cnn1", "gcn"])
def test_the_attention_gate_favours_a_planted_band_range(name, optimised):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1200, 64)), rng.integers(2, size=1200)
    X[:, 24:32] += 0.5 * (2 * y[:, None] - 1)
    model = create(name, attention="bands", epochs=10, patience=None, random_state=0).fit(X, y)
    gate = np.array(model.diagnostics()["gate"])
    assert gate[24:32].mean() > np.delete(gate, np.s_[24:32]).mean() + 0.1
