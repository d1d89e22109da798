"""Winograd's (Toom-Cook) convolution in one dimension, F(4, r).

Four outputs of a kernel of r taps are the coefficients of a product of polynomials, so they follow
from its values at r + 3 points: 8 products in place of 20 for r = 5, and 6 in place of 12 for
r = 3. Over many channels, each point's products are one matrix product.
"""

from collections.abc import Sequence
from functools import cache, reduce

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from leafboard_datasets import Floats

TILE = 4
KERNELS = (3, 5)
_POINTS = np.array([0, 1, -1, 2, -2, 0.5, -0.5])


@jax.custom_vjp
def convolve(x: Array, kernel: Array) -> Array:
    """Valid convolution of x (batch, length, channels) by a kernel (taps, channels, filters)."""
    return _forward(x, kernel)[0]


@cache
def _transforms(taps: int) -> tuple[Floats, Floats, Floats]:
    """Matrices from a tile's inputs and from the kernel to the points, and on to the outputs."""
    size = TILE + taps - 1

    def evaluation(terms: int) -> Floats:
        # The last point is infinity, where a polynomial is its leading coefficient.
        return np.vstack([_POINTS[: size - 1, None] ** np.arange(terms), np.eye(terms)[-1]])

    inputs = np.linalg.inv(evaluation(size)).T
    scale = np.abs(inputs).max(axis=1, keepdims=True)
    return (inputs / scale).round(12), evaluation(taps) * scale, evaluation(TILE).T


def _apply(matrix: Floats, parts: Sequence[Array] | Array) -> Array:
    """`matrix @ parts` as element-wise sums, which skip its zeros and can be fused."""
    terms = (
        [part if c == 1 else np.float32(c) * part for c, part in zip(row, parts, strict=True) if c]
        for row in matrix
    )
    return jnp.stack([reduce(jnp.add, row) for row in terms])


def _forward(x: Array, kernel: Array) -> tuple[Array, tuple[Array, Array]]:
    (batch, length, channels), taps = x.shape, len(kernel)
    to_inputs, to_kernel, to_outputs = _transforms(taps)
    outputs = length - taps + 1
    tiles = -(-outputs // TILE)
    x = jnp.pad(x, ((0, 0), (0, tiles * TILE - outputs), (0, 0)))
    offsets = [
        jax.lax.slice_in_dim(x, i, i + (tiles - 1) * TILE + 1, TILE, axis=1).reshape(-1, channels)
        for i in range(len(to_inputs))
    ]
    inputs, weights = _apply(to_inputs, offsets), _apply(to_kernel, kernel)
    y = _by_tile(_apply(to_outputs, inputs @ weights), batch)
    return y.reshape(batch, tiles * TILE, -1)[:, :outputs], (inputs, weights)


def _backward(saved: tuple[Array, Array], dy: Array) -> tuple[Array, Array]:
    inputs, weights = saved
    (batch, outputs, filters), taps = dy.shape, len(weights) - TILE + 1
    to_inputs, to_kernel, to_outputs = _transforms(taps)
    dy = jnp.pad(dy, ((0, 0), (0, -outputs % TILE), (0, 0))).reshape(-1, TILE, filters)
    products = _apply(to_outputs.T, dy.swapaxes(0, 1))
    d_kernel = _apply(to_kernel.T, jnp.einsum("ptc,ptf->pcf", inputs, products))
    d_offsets = _apply(to_inputs.T, jnp.einsum("ptf,pcf->ptc", products, weights))
    # A tile's last inputs are also the first of the next tile.
    own, shared = _by_tile(d_offsets[:TILE], batch), _by_tile(d_offsets[TILE:], batch)
    dx = jnp.pad(own, ((0, 0), (0, 1), (0, 0), (0, 0)))
    dx += jnp.pad(shared, ((0, 0), (1, 0), (0, TILE - taps + 1), (0, 0)))
    return dx.reshape(batch, -1, dx.shape[-1])[:, : outputs + taps - 1], d_kernel


def _by_tile(parts: Array, batch: int) -> Array:
    """From (offsets, batch * tiles, channels) to (batch, tiles, offsets, channels)."""
    return jnp.moveaxis(parts.reshape(len(parts), batch, -1, parts.shape[-1]), 0, 2)


convolve.defvjp(_forward, _backward)
