"""The Keras models. Each maps spectra (batch, bands, 1) to logits (batch, classes)."""

from leafboard_classifiers.networks.architectures import Architecture, Dense
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.blocks import trunk
from leafboard_classifiers.networks.graph import (
    NodeEmbedding,
    Pyramid,
    graph_head,
    neighbour_adjacency,
)


def conv_net(
    bands: int, classes: int, architecture: Architecture, attention: str | None
) -> keras.Model:
    """A trunk, and dense layers over all its outputs."""
    spectra = keras.Input((bands, 1))
    x = keras.layers.Flatten()(trunk(spectra, architecture, attention))
    for layer in architecture:
        if isinstance(layer, Dense):
            x = keras.layers.Dense(layer.units, activation="relu")(x)
    return keras.Model(spectra, keras.layers.Dense(classes)(x))


def graph_net(
    bands: int,
    classes: int,
    architecture: Architecture,
    attention: str | None,
    regions: int,
    levels: tuple[int, ...],
    graph: str,
    width: int,
    dropout: float,
) -> keras.Model:
    """A trunk, a pyramid of nodes, two graph convolutions, and their normalised average."""
    spectra = keras.Input((bands, 1))
    x = NodeEmbedding()(Pyramid(regions, levels)(trunk(spectra, architecture, attention)))
    adjacency = None if graph == "complete" else neighbour_adjacency(levels)
    return keras.Model(spectra, graph_head(x, adjacency, [width] * 2, dropout, classes))
