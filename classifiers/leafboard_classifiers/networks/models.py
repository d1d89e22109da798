"""The Keras models. Each maps spectra (batch, bands, 1) to logits (batch, classes)."""

from leafboard_classifiers.networks.architectures import (
    Architecture,
    Conv,
    Dense,
    Pool,
    fewest_bands,
)
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.fast_layers import Conv1D, MaxPooling1D, Tensor
from leafboard_classifiers.networks.graph import (
    NodeEmbedding,
    Pyramid,
    graph_head,
    neighbour_adjacency,
)

_NEIGHBOURHOOD = 5
_REDUCTION = 16


def conv_net(
    bands: int, classes: int, architecture: Architecture, attention: str | None, pad: bool = False
) -> keras.Model:
    """A trunk, and dense layers over all its outputs."""
    spectra = keras.Input((bands, 1))
    x = keras.layers.Flatten()(trunk(spectra, architecture, attention, pad))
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


def band_graph_net(
    bands: int,
    classes: int,
    attention: str | None,
    regions: int,
    graph: str,
    width: int,
    dropout: float,
) -> keras.Model:
    """Regions of the bands as nodes, each with a linear embedding of its own; then the graph."""
    layers, spectra = keras.layers, keras.Input((bands, 1))
    x = spectra if attention is None else spectra * attention_gate(spectra, attention)
    x = layers.Reshape((regions, -1))(layers.ZeroPadding1D((0, -bands % regions))(x))
    x = layers.EinsumDense("bnk,nkw->bnw", (regions, width), bias_axes="nw")(x)
    adjacency = None if graph == "complete" else neighbour_adjacency((regions,))
    return keras.Model(spectra, graph_head(x, adjacency, [width] * 2, dropout, classes))


def trunk(
    spectra: Tensor, architecture: Architecture, attention: str | None, pad: bool = False
) -> Tensor:
    """Feature maps (batch, positions, filters) of spectra (batch, bands, 1).

    Those are padded if they are too short; with `pad`, by half of what one position sees at least.
    """
    x = spectra if attention is None else spectra * attention_gate(spectra, attention)
    seen = fewest_bands(architecture)
    if missing := max(seen - x.shape[1], seen // 2 * pad):
        x = keras.layers.ZeroPadding1D((missing // 2, missing - missing // 2))(x)
    for layer in architecture:
        if isinstance(layer, Conv):
            x = Conv1D(layer.filters, layer.kernel, activation="relu")(x)
        elif isinstance(layer, Pool):
            x = MaxPooling1D()(x)
    return x


def attention_gate(spectra: Tensor, reading: str) -> Tensor:
    """Channel attention, `sigmoid(MLP(average) + MLP(maximum))`, for spectra (batch, bands, 1).

    With `reading="bands"` each band is a channel, described over its neighbourhood, and the gate
    has shape (batch, bands, 1). With "literal" the whole spectrum is one channel, and the gate is
    one gain, (batch, 1, 1).
    """
    layers = keras.layers
    if reading == "bands":
        pools = (layers.AveragePooling1D, layers.MaxPooling1D)
        descriptors = [pool(_NEIGHBOURHOOD, strides=1, padding="same")(spectra) for pool in pools]
    else:
        descriptors = [reduce(spectra, axis=1) for reduce in (keras.ops.mean, keras.ops.max)]
    channels = descriptors[0].shape[1]
    squeeze = layers.Dense(max(channels // _REDUCTION, 1), activation="relu")
    expand = layers.Dense(channels)
    average, maximum = (expand(squeeze(layers.Flatten()(part))) for part in descriptors)
    return layers.Reshape((channels, 1), name="gate")(keras.ops.sigmoid(average + maximum))
