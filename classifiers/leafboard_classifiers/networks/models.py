"""The Keras models. Each maps spectra (batch, bands, 1) to logits (batch, classes)."""

from leafboard_classifiers.networks.architectures import Architecture
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.blocks import attention_gate, trunk
from leafboard_classifiers.networks.graph import (
    GraphConvolution,
    NodeEmbedding,
    Pyramid,
    neighbour_adjacency,
)


def conv_net(
    bands: int, classes: int, architecture: Architecture, attention: str | None
) -> keras.Model:
    """Optional attention, a trunk, and one dense layer over all its outputs."""
    x = spectra = keras.Input((bands, 1))
    if attention is not None:
        x = x * attention_gate(x, attention)
    x = keras.layers.Flatten()(trunk(x, architecture))
    return keras.Model(spectra, keras.layers.Dense(classes)(x))


def graph_net(
    bands: int,
    classes: int,
    architecture: Architecture,
    regions: int,
    levels: tuple[int, ...],
    graph: str,
    width: int,
    dropout: float,
) -> keras.Model:
    """A trunk, a pyramid of nodes, two graph convolutions, and their normalised average."""
    spectra = keras.Input((bands, 1))
    x = NodeEmbedding()(Pyramid(regions, levels)(trunk(spectra, architecture)))
    adjacency = None if graph == "complete" else neighbour_adjacency(levels)
    for _ in range(2):
        x = GraphConvolution(width, adjacency)(x)
    x = keras.layers.GlobalAveragePooling1D()(x)
    x = keras.layers.Dropout(dropout)(keras.layers.LayerNormalization()(x))
    return keras.Model(spectra, keras.layers.Dense(classes)(x))
