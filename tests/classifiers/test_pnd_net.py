"""PND-Net, frozen and fine-tuned."""

from itertools import combinations

import jax
import numpy as np
import pytest
from sklearn.base import clone

import simulated
from leafboard_classifiers.networks import graph
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.program import Weights, program
from leafboard_classifiers.networks.training import Schedule
from leafboard_classifiers.photographs import views
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_classifiers.photographs.head import head_model, pooling_model
from leafboard_classifiers.photographs.pnd_net import ABLATIONS, PNDNet
from leafboard_classifiers.photographs.pretrained import pretrained_weights


def maps(seed, rows=60):
    """Simulated maps, in which each class lights its own channel in one corner."""
    y = np.arange(rows) % 3
    X = np.random.default_rng(seed).random((rows, 5, 5, 8), "f4")
    X[np.arange(rows), 0, 4, y] += 6
    return X, simulated.CLASSES[y]


@pytest.fixture(scope="module")
def net():
    return PNDNet(epochs=20, learning_rate=0.003, width=32, random_state=0).fit(*maps(0))


def test_it_learns_in_any_units(net):
    (X, y), (X_new, y_new) = maps(0), maps(1)
    assert net.score(X_new, y_new) > 0.9
    larger = clone(net).fit(list(128 * X), y).predict_proba(128 * X_new)
    np.testing.assert_allclose(larger, net.predict_proba(X_new), atol=1e-4)


def test_grad_cam_finds_the_planted_corner(net):
    assert np.mean(net.grad_cam(*maps(1)).reshape(60, -1).argmax(axis=1) == 4) > 0.7  # 1 of 25


def test_it_can_stop_early_on_streamed_nodes():
    net = PNDNet(graph="neighbours", epochs=50, patience=2, width=8, random_state=0)
    X, y = maps(0)
    net.set_params(learning_rate=0.01).fit(X, y, validation=(X, np.roll(y, 1)))
    assert len(net.diagnostics()["validation_loss"]) < 50


def test_each_ablation_and_setting_changes_the_output():
    changes = [{}, {"regions": 24}, {"levels": (1, 6)}, {"graph": "neighbours"}, {"layers": 3}]
    X, outputs = maps(0, rows=3)[0], []
    for change in changes + [{"ablation": name} for name in ABLATIONS]:
        layout = PNDNet(**change).head_shape
        pooling = program(pooling_model, X.shape[1:], layout)
        head = program(head_model, pooling.model.output_shape[1:], 3, layout)
        weights = head.initial_weights(np.random.default_rng(0))
        outputs.append(head.outputs(weights, pooling.outputs(Weights([], []), X)))
    assert all(np.abs(a - b).max() > 1e-3 for a, b in combinations(outputs, 2))


def test_the_pyramid_equals_upsampling_then_pooling():
    X = maps(0, rows=2)[0][:, :4]
    regions = keras.ops.average_pool(jax.image.resize(X, (2, 48, 48, 8), "bilinear"), 8, 8)
    bins = [keras.ops.max_pool(regions, 6 // n, 6 // n).reshape(2, -1, 8) for n in (2, 3)]
    ours = graph.Pyramid(6, (2, 3), upsampled=48)(X)
    np.testing.assert_allclose(ours, np.concatenate(bins, axis=1), atol=1e-5)


def test_the_whole_head_collapses_as_the_complete_graph_does(net):
    X = maps(1)[0]
    nodes = keras.Input((sum(n**2 for n in net.levels), 8))
    complete = np.full((nodes.shape[1],) * 2, 1 / nodes.shape[1])
    general = keras.Model(nodes, graph.graph_head(nodes, complete, [32, 32], 0.3, 3))
    each = graph.Pyramid(net.regions, net.levels, 48)(X) / net.scale_
    logits = general.stateless_call(*net.weights_, each)[0]
    np.testing.assert_allclose(jax.nn.softmax(logits), net.predict_proba(X), atol=1e-5)


def test_neighbours_on_a_grid_are_the_eight_around():
    assert (graph.neighbour_adjacency((3,), axes=2) > 0).sum(axis=1).tolist() == [
        4,
        6,
        4,
        6,
        9,
        6,
        4,
        6,
        4,
    ]


def test_the_papers_schedule_divides_the_rate_by_five():
    schedule = Schedule(150, 12, 0.001, None, "sgd", 100)
    assert [schedule.rates(epoch, 2).tolist() for epoch in (100, 101)] == [
        [0.001] * 2,
        [0.0002] * 2,
    ]


def test_views_are_crops_and_training_ones_vary():
    image, rng = simulated.picture("rust", np.random.default_rng(0)), np.random.default_rng(0)
    np.testing.assert_array_equal(views.centre_view(image, 64), image[4:60, 4:60])
    one, other = (views.random_view(image, 64, rng) for _ in range(2))
    assert one.shape == (56, 56, 3)
    assert np.abs(one - other).mean() > 5


def test_fine_tuning_changes_the_backbone_and_learns(optimised):
    rng, y, backbone = (
        np.random.default_rng(0),
        np.tile(simulated.CLASSES, 8),
        Backbone("resnet18", 96),
    )
    X, X_new = ([simulated.picture(label, rng) for label in y] for _ in range(2))
    net = PNDNet(
        fine_tune=True, ablation="no-gcn", epochs=8, learning_rate=0.003, random_state=0
    ).fit(X, y, backbone=backbone)
    first_kernel = pretrained_weights(backbone).trainable[0]
    assert 1e-5 < np.abs(net.weights_.trainable[0] - first_kernel).max() < first_kernel.max()
    assert net.score(X_new, y) > 0.8
    assert net.embed(X[:2]).shape == (2, 512)
    assert net.grad_cam(X[:2], y[:2]).shape == (2, 3, 3)
