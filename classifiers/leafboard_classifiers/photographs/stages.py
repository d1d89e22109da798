"""The two ways to run PND-Net: on the maps of a frozen backbone, and from end to end."""

from collections.abc import Iterator
from typing import Any

import jax
import numpy as np

from leafboard_classifiers.networks.program import Weights, program
from leafboard_classifiers.photographs.head import head_model, pooling_model, whole_model
from leafboard_classifiers.photographs.pretrained import backbone_model, pretrained_weights
from leafboard_classifiers.photographs.stream import Items, Stream
from leafboard_classifiers.photographs.views import centre_view, crop_side, random_view
from leafboard_datasets import Floats, Ints

_ITEMS_TO_SCALE_BY = 256
_NO_WEIGHTS = Weights([], [])


class Frozen:
    """The items are feature maps, and only the head learns. `net` is the `PNDNet` being run."""

    def __init__(self, net: Any) -> None:
        self._net = net
        self._pooling = program(pooling_model, self._map_shape(), net.head_shape)
        nodes = self._pooling.model.output_shape[1:]
        self.program = self._head = program(head_model, nodes, len(net.classes_), net.head_shape)

    def pretrained(self) -> Weights | None:
        """The first weights of `program` that do not start at random."""
        return None

    def fit_scale(self, items: Items) -> float:
        """The root mean square of some items' maps.

        A scale for each channel did worse: it magnifies those that hardly ever fire.
        """
        some = items[:: -(-len(items) // _ITEMS_TO_SCALE_BY)]
        return (
            float(np.sqrt(np.mean([np.mean(np.asarray(item, float) ** 2) for item in some]))) or 1
        )

    def inputs(self, items: Items, rng: np.random.Generator | None = None) -> Any:
        """What `program` takes. With `rng` it is for training."""
        net = self._net
        stream = Stream(items, lambda some: self._nodes(some) / net.scale_)
        if net.head_shape.keeps_nodes:
            return stream
        return np.concatenate(list(stream.chunks()), dtype=np.float32)

    def maps(self, items: Items) -> Iterator[Floats]:
        """The backbone's maps, a few at a time."""
        return Stream(items, _stacked).chunks()

    def grad_cam(self, maps: Floats, codes: Ints) -> Floats:
        """Where in each map (rows, height, width, channels) the evidence for its class lies."""
        net = self._net

        def evidence(maps: jax.Array, weights: Weights) -> Any:
            nodes = self._pooling.model.stateless_call([], [], maps)[0]
            logits = self._head.model.stateless_call(*weights, nodes / net.scale_)[0]
            # A shift of all the logits changes no probability, so it is no evidence.
            return (logits[np.arange(len(codes)), codes] - logits.mean(axis=1)).sum()

        slopes = jax.jit(jax.grad(evidence))(maps.astype(np.float32), self._head_weights())
        heat = np.maximum((np.mean(slopes, axis=(1, 2), keepdims=True) * maps).sum(axis=3), 0)
        return np.asarray(heat / np.maximum(heat.max(axis=(1, 2), keepdims=True), 1e-12))

    def _map_shape(self) -> tuple[int, ...]:
        return tuple(self._net.map_shape_)

    def _head_weights(self) -> Weights:
        return Weights(*self._net.weights_)

    def _nodes(self, items: Items) -> Floats:
        if (maps := _stacked(items)).shape[1:] != self._net.map_shape_:
            raise ValueError(f"The maps have shape {maps.shape[1:]}, not {self._net.map_shape_}.")
        return self._pooling.outputs(_NO_WEIGHTS, maps)


class FineTuned(Frozen):
    """The items are images, and the backbone learns too."""

    def __init__(self, net: Any) -> None:
        name, self._size, _ = net.backbone_
        self._backbone = program(backbone_model, name, crop_side(self._size))
        super().__init__(net)
        shape = (crop_side(self._size), len(net.classes_))
        self.program = program(whole_model, name, *shape, net.head_shape)

    def pretrained(self) -> Weights:
        return pretrained_weights(self._net.backbone_._replace(size=crop_side(self._size)))

    def fit_scale(self, items: Items) -> float:
        """One: the features move as they learn, and the backbone normalises its batches."""
        return 1

    def inputs(self, items: Items, rng: np.random.Generator | None = None) -> Stream:
        def view(image: Any) -> Floats:
            size = self._size
            return centre_view(image, size) if rng is None else random_view(image, size, rng)

        return Stream(items, lambda some: np.array([view(image) for image in some]))

    def maps(self, items: Items) -> Iterator[Floats]:
        weights = jax.device_put(self._parts()[0])
        return (self._backbone.outputs(weights, views) for views in self.inputs(items).chunks())

    def _map_shape(self) -> tuple[int, ...]:
        return tuple(self._backbone.model.output_shape[1:])

    def _head_weights(self) -> Weights:
        return self._parts()[1]

    def _parts(self) -> tuple[Weights, Weights]:
        (trainable, state), model = self._net.weights_, self._backbone.model
        a, b = len(model.trainable_variables), len(model.non_trainable_variables)
        return Weights(trainable[:a], state[:b]), Weights(trainable[a:], state[b:])


def _stacked(items: Items) -> Floats:
    return np.array([np.asarray(item) for item in items], np.float32)
