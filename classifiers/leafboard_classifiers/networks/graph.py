"""PND-Net's head: regions, a pyramid of bins as nodes, and graph convolutions."""

from functools import reduce
from itertools import pairwise, product
from typing import Any

import numpy as np

from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.fast_layers import Tensor
from leafboard_datasets import Floats


def region_weights(positions: int, regions: int) -> Floats:
    """The matrix (regions, positions) that averages over equal lengths, however few positions."""
    edges, starts = np.linspace(0, positions, regions + 1)[:, None], np.arange(positions)
    overlap: Floats = np.clip(
        np.minimum(edges[1:], starts + 1) - np.maximum(edges[:-1], starts), 0, 1
    )
    return overlap * (regions / positions)


def bilinear_weights(positions: int, upsampled: int) -> Floats:
    """The matrix (upsampled, positions) that interpolates between the centres of pixels."""
    at = np.clip((np.arange(upsampled) + 0.5) * positions / upsampled - 0.5, 0, positions - 1)
    weights: Floats = np.maximum(1 - np.abs(at[:, None] - np.arange(positions)), 0)
    return weights


def neighbour_adjacency(levels: tuple[int, ...], axes: int = 1) -> Floats:
    """`D^-1/2 (A + I) D^-1/2`, (nodes, nodes), where A joins bins that touch or overlap."""
    spans = [pairwise(np.arange(level + 1) / level) for level in levels]
    start, end = np.array([box for span in spans for box in product(span, repeat=axes)]).T
    joined = ((start[:, :, None] <= end[:, None]) & (start[:, None] <= end[:, :, None])).all(axis=0)
    degree = joined.sum(axis=1)
    adjacency: Floats = joined / np.sqrt(np.outer(degree, degree))
    return adjacency


class Pyramid(keras.layers.Layer):
    """Feature maps (batch, *positions, channels), of one axis or two, to (batch, nodes, channels).

    It averages within regions, then takes the maximum within each level's bins. Averages in both
    places would make the whole head a global average. Upsampling and averaging are both linear, so
    they are one small matrix, and the `upsampled` map is never made.
    """

    def __init__(
        self, regions: int, levels: tuple[int, ...], upsampled: int | None = None, **options: Any
    ) -> None:
        super().__init__(**options)
        self.regions, self.levels, self.upsampled = regions, levels, upsampled

    def call(self, maps: Tensor) -> Tensor:
        ops, (*sides, channels) = keras.ops, maps.shape[1:]
        weights = reduce(np.kron, map(self._weights_along, sides)).astype(np.float32)
        flat = ops.reshape(maps, (-1, weights.shape[1], channels))
        regions, nodes = ops.einsum("rp,bpc->brc", weights, flat), []
        for n in self.levels:
            bins = ops.reshape(regions, (-1, *[n, self.regions // n] * len(sides), channels))
            largest = ops.max(bins, axis=tuple(range(2, 2 * len(sides) + 1, 2)))
            nodes.append(ops.reshape(largest, (-1, n ** len(sides), channels)))
        return ops.concatenate(nodes, axis=1)

    def _weights_along(self, side: int) -> Floats:
        if self.upsampled is None:
            return region_weights(side, self.regions)
        upsampling = bilinear_weights(side, self.upsampled)
        return np.asarray(region_weights(self.upsampled, self.regions) @ upsampling)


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


def graph_head(
    nodes: Tensor, adjacency: Floats | None, widths: list[int], dropout: float, classes: int
) -> Tensor:
    """Logits from nodes (batch, nodes, channels): graph convolutions, and their normalised mean."""
    for width in widths:
        nodes = GraphConvolution(width, adjacency)(nodes)
    mean = keras.layers.LayerNormalization()(keras.layers.GlobalAveragePooling1D()(nodes))
    return keras.layers.Dense(classes)(keras.layers.Dropout(dropout)(mean))
