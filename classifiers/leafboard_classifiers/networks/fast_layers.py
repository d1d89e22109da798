"""Keras's convolution and pooling, with the same weights and results, made faster on a CPU.

On any other device each is its parent.
"""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from leafboard_classifiers.networks import winograd
from leafboard_classifiers.networks.backend import keras

Tensor = Any
# Below these sizes Winograd's transforms cost more than the products that they save.
_FEWEST_CHANNELS = 16
_FEWEST_OUTPUTS = winograd.TILE


class Conv1D(keras.layers.Conv1D):
    """A convolution with valid padding and stride 1."""

    def __init__(self, filters: int, kernel_size: int, activation: str | None = None) -> None:
        super().__init__(filters, kernel_size, activation=activation)

    def call(self, x: Tensor) -> Tensor:
        if not on_cpu():
            return super().call(x)
        kernel, bias = map(keras.ops.convert_to_tensor, (self.kernel, self.bias))
        taps, channels, filters = kernel.shape
        outputs = x.shape[1] - taps + 1
        if taps in winograd.KERNELS and channels >= _FEWEST_CHANNELS and outputs >= _FEWEST_OUTPUTS:
            return self.activation(winograd.convolve(x, kernel) + bias)
        # Not XLA's own convolution, which is some forty times slower inside a compiled loop.
        windows = jnp.concatenate([x[:, i : i + outputs] for i in range(taps)], axis=2)
        return self.activation(windows @ kernel.reshape(-1, filters) + bias)


class MaxPooling1D(keras.layers.MaxPooling1D):
    """Max-pooling by two."""

    def __init__(self) -> None:
        super().__init__(2)

    def call(self, x: Tensor) -> Tensor:
        if not on_cpu():
            return super().call(x)
        return _larger(x[:, : x.shape[1] // 2 * 2].reshape(len(x), -1, 2, x.shape[2]))


def on_cpu() -> bool:
    """Whether JAX has no faster device."""
    return jax.default_backend() == "cpu"


@jax.custom_vjp
def _larger(pairs: jax.Array) -> jax.Array:
    """The larger of pairs (batch, positions, 2, channels). In a tie the first gets the gradient."""
    return jnp.maximum(pairs[:, :, 0], pairs[:, :, 1])


_larger.defvjp(
    lambda pairs: (_larger(pairs), pairs[:, :, :1] >= pairs[:, :, 1:]),
    lambda first, dy: (jnp.where(first == np.array([[True], [False]]), dy[:, :, None], 0),),
)
