"""Initial weights with which a ReLU network is nearly linear, so that it need not learn to be.

From the usual random weights, a deep network scrambles its input, and a few hundred spectra are
too few to undo that. Here each filter has a twin of the opposite sign, and the next layer reads
their difference: `relu(z) - relu(-z)` is `z` (Balduzzi et al. 2017, "looks linear").
"""

import math

import numpy as np

from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.program import Weights
from leafboard_datasets import Floats

# While both twins are above 0, max-pooling too leaves their difference linear.
_BIAS = 0.5


def linear_start(model: keras.Model, usual: Weights, rng: np.random.Generator) -> Weights:
    """The `usual` weights with twinned ReLU layers from the first convolution on.

    Layers without an activation start at 0: the last, and that which opens an attention gate.
    """
    values = dict(zip(map(id, model.trainable_variables), usual.trainable, strict=True))
    channels = 0
    for layer in (layer for layer in model.layers if hasattr(layer, "kernel")):
        shape = layer.kernel.shape
        if layer.activation is keras.activations.linear:
            values[id(layer.kernel)] = np.zeros(shape, np.float32)
        elif channels or isinstance(layer, keras.layers.Conv1D):
            values[id(layer.kernel)] = _twinned(shape, channels, rng)
            values[id(layer.bias)] = np.full(channels := shape[-1], _BIAS, np.float32)
    return usual._replace(trainable=list(values.values()))


def _twinned(shape: tuple[int, ...], channels: int, rng: np.random.Generator) -> Floats:
    """A kernel for inputs of so many twinned `channels`, or for the spectrum if there are none."""
    inputs = math.prod(shape[:-1])
    own = (inputs // (channels or 1), channels // 2 or 1, shape[-1] // 2)
    half = (2 * rng.random(own, np.float32) - 1) * np.float32(math.sqrt(3 / inputs))
    kernel = np.concatenate([half, -half], axis=2)
    return (np.concatenate([kernel, -kernel], axis=1) if channels else kernel).reshape(shape)
