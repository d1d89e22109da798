"""Keras's two-dimensional layers, with the same weights and results, made faster on a CPU.

On any other device each is its parent.
"""

from collections.abc import Iterator
from functools import reduce
from itertools import product

import jax
import jax.numpy as jnp

from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.fast_layers import Tensor, on_cpu


class DepthwiseConv2D(keras.layers.DepthwiseConv2D):
    """A depthwise convolution without bias."""

    def call(self, x: Tensor) -> Tensor:
        return _depthwise(self, x, self.kernel) if on_cpu() else super().call(x)


class SeparableConv2D(keras.layers.SeparableConv2D):
    """A depthwise convolution and a pointwise one, without bias."""

    def call(self, x: Tensor) -> Tensor:
        if not on_cpu():
            return super().call(x)
        pointwise = keras.ops.convert_to_tensor(self.pointwise_kernel)
        return _depthwise(self, x, self.depthwise_kernel) @ pointwise[0, 0]


def _depthwise(layer: keras.layers.Layer, x: Tensor, kernel: keras.Variable) -> Tensor:
    """A sum of shifted copies, which XLA fuses into one pass along the channels."""
    taps = keras.ops.convert_to_tensor(kernel).reshape(-1, x.shape[-1])
    if layer.padding == "same":
        x = jnp.pad(x, [(0, 0), *[(size // 2, size // 2) for size in layer.kernel_size], (0, 0)])
    copies = _shifted(x, layer.kernel_size[0], layer.strides[0])
    return reduce(jnp.add, (copy * tap for copy, tap in zip(copies, taps, strict=True)))


def _shifted(x: Tensor, size: int, stride: int) -> Iterator[Tensor]:
    """What each place of a square window sees of x (batch, height, width, channels)."""
    batch, height, width, channels = x.shape
    for i, j in product(range(size), repeat=2):
        ends = (batch, height - size + 1 + i, width - size + 1 + j, channels)
        yield jax.lax.slice(x, (0, i, j, 0), ends, (1, stride, stride, 1))
