"""PND-Net after its backbone, as Keras models: pooling, which has no weights, then the graph."""

from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.graph import Pyramid, graph_head, neighbour_adjacency
from leafboard_classifiers.photographs.head_shape import HeadShape
from leafboard_classifiers.photographs.pretrained import backbone_model

Shape = tuple[int, ...]
_UPSAMPLED = 48


def pooling_model(maps: Shape, shape: HeadShape) -> keras.Model:
    """From maps (batch, height, width, channels) to nodes (batch, nodes, channels).

    Where the next step is the nodes' mean, as on the complete graph, that is the one node.
    """
    inputs = keras.Input(maps)
    x = Pyramid(shape.regions, shape.levels, _UPSAMPLED)(inputs)
    if not shape.keeps_nodes:
        x = keras.layers.GlobalAveragePooling1D(keepdims=True)(x)
    return keras.Model(inputs, x)


def head_model(nodes: Shape, classes: int, shape: HeadShape) -> keras.Model:
    """From nodes to logits (batch, classes)."""
    inputs = keras.Input(nodes)
    if shape.ablation in ("backbone-only", "regions-only"):
        return keras.Model(inputs, keras.layers.Dense(classes)(keras.layers.Flatten()(inputs)))
    adjacency = neighbour_adjacency(shape.levels, axes=2) if shape.keeps_nodes else None
    widths = [shape.width or nodes[-1]] * shape.layers
    return keras.Model(inputs, graph_head(inputs, adjacency, widths, shape.dropout, classes))


def whole_model(name: str, side: int, classes: int, shape: HeadShape) -> keras.Model:
    """From images (batch, side, side, 3) to logits. The backbone's variables come first."""
    images = x = keras.Input((side, side, 3))
    x = backbone_model(name, side)(x)
    x = pooling_model(x.shape[1:], shape)(x)
    return keras.Model(images, head_model(x.shape[1:], classes, shape)(x))
