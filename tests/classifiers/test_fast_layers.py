"""The fast layers against Keras's own, in outputs and gradients."""

import jax
import numpy as np
import pytest

from leafboard_classifiers.networks import fast_layers
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.photographs.layers import DepthwiseConv2D


def outputs_and_gradients(layer, weights, x):
    layer.build(x.shape)

    def both(weights, x):
        y, pull = jax.vjp(lambda w, x: layer.stateless_call(w, [], x)[0], weights, x)
        return y, pull(np.cos(np.arange(y.size, dtype="f4")).reshape(y.shape))

    return jax.tree.leaves(jax.jit(both)(weights, x))


def assert_same(fast, stock, weights, x):
    results = (outputs_and_gradients(layer, weights, x) for layer in (fast, stock))
    for ours, theirs in zip(*results, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-5 * np.abs(theirs).max())
    assert [w.shape for w in fast.weights] == [w.shape for w in stock.weights]


@pytest.mark.parametrize(
    ("length", "channels", "taps"),
    [(20, 16, 5), (21, 16, 5), (23, 64, 5), (6, 16, 3), (16, 32, 3), (30, 1, 12), (4, 16, 3)],
)
def test_convolution(length, channels, taps):
    rng = np.random.default_rng(0)
    x, *weights = (
        rng.normal(size=shape).astype("f4")
        for shape in [(3, length, channels), (taps, channels, 8), 8]
    )
    layers = (
        make(8, taps, activation="relu") for make in (fast_layers.Conv1D, keras.layers.Conv1D)
    )
    assert_same(*layers, weights, x)


@pytest.mark.parametrize("length", [8, 9])
def test_pooling_with_ties(length):
    x = np.random.default_rng(0).integers(3, size=(3, length, 4)).astype("f4")
    assert_same(fast_layers.MaxPooling1D(), keras.layers.MaxPooling1D(2), [], x)


@pytest.mark.parametrize("device", ["cpu", "gpu"])
def test_only_other_devices_get_the_stock_convolution(device, monkeypatch):
    monkeypatch.setattr(jax, "default_backend", lambda: device)
    layer, x = fast_layers.Conv1D(8, 5), np.zeros((2, 20, 16), "f4")
    layer.build(x.shape)
    assert ("conv_general_dilated" in str(jax.make_jaxpr(layer)(x))) == (device == "gpu")


@pytest.mark.parametrize(
    ("side", "stride", "padding"), [(6, 1, "same"), (8, 2, "valid"), (9, 2, "valid")]
)
def test_depthwise_convolution(side, stride, padding):
    rng, settings = (
        np.random.default_rng(0),
        {"strides": stride, "padding": padding, "use_bias": False},
    )
    layers = [kind(3, **settings) for kind in (DepthwiseConv2D, keras.layers.DepthwiseConv2D)]
    assert_same(*layers, [rng.random((3, 3, 4, 1), "f4")], rng.random((2, side, 7, 4), "f4"))
