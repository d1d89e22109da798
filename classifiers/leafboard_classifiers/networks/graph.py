"""PND-Net's head: regions, a pyramid of bins as nodes, and graph convolutions."""

from itertools import pairwise
from typing import Any

import numpy as np

from leafboard_classifiers.arrays import Floats
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.fast_layers import Tensor


def region_weights(positions: int, regions: int) -> Floats:
    """The matrix (regions, positions) that averages over equal stretches, however few positions."""
    edges, starts = np.linspace(0, positions, regions + 1)[:, None], np.arange(positions)
    overlap: Floats = np.clip(
        np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts), 0, 1
    )
    return overlap * (regions / positions)


def neighbour_adjacency(levels: tuple[int, ...]) -> Floats:
    """`D^-1/2 (A + I) D^-1/2`, (nodes, nodes), where A joins bins that touch or overlap."""
    bins = [pair for level in levels for pair in pairwise(np.arange(level + 1) / level)]
    start, end = np.array(bins).T
    joined = (start[:, None] <= end) & (start <= end[:, None])
    degree = joined.sum(axis=1)
    adjacency: Floats = joined / np.sqrt(np.outer(degree, degree))
    return adjacency


class Pyramid(keras.layers.Layer):
    """Feature maps (batch, positions, channels) to nodes (batch, sum(levels), channels).

    It averages within regions, then takes the maximum within each level's bins. Averages in both
    places would make the whole head a global average.
    """

    def __init__(self, regions: int, levels: tuple[int, ...], **options: Any) -> None:
        super().__init__(**options)
        self.regions, self.levels = regions, levels

    def call(self, maps: Tensor) -> Tensor:
        ops, channels = keras.ops, maps.shape[2]
        weights = region_weights(maps.shape[1], self.regions).astype(np.float32)
        regions = ops.einsum("rp,bpc->brc", weights, maps)
        bins = [ops.reshape(regions, (-1, n, self.regions // n, channels)) for n in self.levels]
        return ops.concatenate([ops.max(level, axis=2) for level in bins], axis=1)


class NodeEmbedding(keras.layers.Layer):
    """Lets a node say where it lies: a learned gain and offset for each node, then ReLU."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.gamma = self.add_weight(shape=shape[1:], initializer="ones", name="gamma")
        self.kernel = self.add_weight(shape=shape[1:], name="kernel")

    def call(self, nodes: Tensor) -> Tensor:
        return keras.ops.relu(nodes * self.gamma + self.kernel)


class GraphConvolution(keras.layers.Dense):
    """`relu(A X W + b)` for nodes X (batch, nodes, channels) and a normalised adjacency A.

    `adjacency=None` is the complete graph. There A is uniform and every node comes out the same,
    so the layer returns that one node.
    """

    def __init__(self, units: int, adjacency: Floats | None, **options: Any) -> None:
        super().__init__(units, activation="relu", **options)
        self.adjacency = adjacency

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return (shape[0], 1 if self.adjacency is None else shape[1], self.units)

    def call(self, nodes: Tensor) -> Tensor:
        if self.adjacency is None:
            return super().call(keras.ops.mean(nodes, axis=1, keepdims=True))
        return super().call(keras.ops.einsum("mn,bnc->bmc", np.float32(self.adjacency), nodes))
