"""One compiled MLP that can take any structure.

The weights always have the size of the largest structure, and the structure is an argument, so
a whole search compiles once. Rows lie along the last axis, which suits the CPU's vector units.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array

from leafboard_classifiers.arrays import Floats
from leafboard_classifiers.base import Rows
from leafboard_classifiers.compiling import compiled
from leafboard_classifiers.hybrid import rprop
from leafboard_classifiers.hybrid.space import MOST_LAYERS, MOST_NEURONS, TRANSFERS, Structure

Weights = list[tuple[Any, Any]]
PREDICT_ROWS = 256

_TRANSFER: dict[str, Callable[[Array, Array], Array]] = {
    "satlins": lambda z, live: jnp.clip(z, -1, 1),
    "radbas": lambda z, live: jnp.exp(-z * z),
    "softmax": lambda z, live: jax.nn.softmax(jnp.where(live > 0, z, -1e30), axis=0),
    "purelin": lambda z, live: z,
    "tansig": lambda z, live: jnp.tanh(z),
    "logsig": lambda z, live: jax.nn.sigmoid(z),
    "poslin": lambda z, live: jax.nn.relu(z),
}


class Layout(NamedTuple):
    """A structure as arrays: live neurons (layers, neurons, 1), transfers (layers,) and depth."""

    live: Any
    transfers: Any
    depth: Any

    @classmethod
    def of(cls, structure: Structure) -> "Layout":
        """The layout of a structure."""
        live = np.zeros((MOST_LAYERS, MOST_NEURONS, 1), np.float32)
        transfers = np.zeros(MOST_LAYERS, np.int32)
        for layer, (width, name) in enumerate(zip(*structure, strict=True)):
            live[layer, :width] = 1
            transfers[layer] = TRANSFERS.index(name)
        return cls(live, transfers, np.int32(len(structure.neurons)))


class Batch(NamedTuple):
    """Values (bands, rows), one-hot targets (classes, rows) and each row's share of the mean."""

    X: Any
    targets: Any
    share: Any

    @classmethod
    def of(cls, rows: Rows, classes: int) -> "Batch":
        """The rows, padded with weightless ones so that similar folds share compiled code."""
        count = len(rows.X)
        step = max(64, 2 ** (count.bit_length() - 4))
        padding = ((0, 0), (0, -count % step))
        parts = (rows.X.T, np.eye(classes)[:, rows.y], np.full((1, count), 1 / count / classes))
        return cls(*(jax.device_put(np.pad(part, padding).astype(np.float32)) for part in parts))


def initial_weights(
    structure: Structure, bands: int, classes: int, rng: np.random.Generator
) -> Weights:
    """Glorot-uniform weights (outputs, inputs) for the live neurons, and zero biases."""
    widths = [bands, *structure.neurons]
    unused = [(0, 0)] * (MOST_LAYERS - len(structure.neurons))
    live = [*zip(structure.neurons, widths, strict=False), *unused, (classes, widths[-1])]
    hidden = [(MOST_NEURONS, MOST_NEURONS)] * (MOST_LAYERS - 1)
    full = [(MOST_NEURONS, bands), *hidden, (classes, MOST_NEURONS)]
    weights = []
    for (outputs, inputs), shape in zip(live, full, strict=True):
        kernel = np.zeros(shape, np.float32)
        limit = np.sqrt(6 / max(inputs + outputs, 1))
        kernel[:outputs, :inputs] = rng.uniform(-limit, limit, (outputs, inputs))
        weights.append((kernel, np.zeros((shape[0], 1), np.float32)))
    return weights


def forward(weights: Weights, layout: Layout, X: Array) -> Array:
    """Class probabilities (classes, rows) for values (bands, rows)."""

    def hidden(layer: int, inputs: Array) -> Array:
        kernel, bias = weights[layer]
        live = layout.live[layer]
        transfers = [_TRANSFER[name] for name in TRANSFERS]
        out: Array = jax.lax.switch(
            layout.transfers[layer], transfers, kernel @ inputs + bias, live
        )
        return out * jnp.asarray(live)

    h = hidden(0, X)
    for layer in range(1, MOST_LAYERS):
        h = jax.lax.cond(layer < layout.depth, lambda h, i=layer: hidden(i, h), lambda h: h, h)
    kernel, bias = weights[-1]
    return jax.nn.softmax(kernel @ h + bias, axis=0)


def squared_error(weights: Weights, layout: Layout, batch: Batch) -> Array:
    """The mean squared error of the probabilities."""
    return jnp.sum(batch.share * (forward(weights, layout, batch.X) - batch.targets) ** 2)


def _train(
    weights: Weights, layout: Layout, training: Batch, held: Batch, epochs: Array, rate: Array
) -> tuple[Weights, Array]:
    def epoch(_: Array, carry: Any) -> Any:
        weights, state, best, lowest = carry
        gradient = jax.grad(squared_error)(weights, layout, training)
        weights, state = rprop.step(weights, gradient, state)
        error = squared_error(weights, layout, held)
        best = jax.tree.map(lambda new, old: jnp.where(error < lowest, new, old), weights, best)
        return weights, state, best, jnp.fmin(error, lowest)

    start = (weights, rprop.start(weights, rate), weights, jnp.float32(1))
    _, _, best, lowest = jax.lax.fori_loop(0, epochs, epoch, start)
    return best, lowest


@lru_cache(maxsize=32)
def _program(function: Callable[..., Any], tree: Any, shapes: tuple[Any, ...]) -> Any:
    return compiled(function, *jax.tree.unflatten(tree, shapes))


def _run(function: Callable[..., Any], *arguments: Any) -> Any:
    leaves, tree = jax.tree.flatten(arguments)
    shapes = tuple(jax.ShapeDtypeStruct(leaf.shape, leaf.dtype) for leaf in leaves)
    return jax.device_get(_program(function, tree, shapes)(*arguments))


def train(
    structure: Structure,
    training: Batch,
    held: Batch,
    epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
) -> tuple[Weights, float]:
    """Train on whole batches. Returns the weights that do best on `held`, and their error."""
    weights = initial_weights(structure, len(training.X), len(training.targets), rng)
    settings = (np.int32(epochs), np.float32(learning_rate))
    best, error = _run(_train, weights, Layout.of(structure), training, held, *settings)
    return best, float(error)


def probabilities(weights: Weights, structure: Structure, X: Floats) -> Floats:
    """Class probabilities (rows, classes) for values (rows, bands)."""
    padded = np.pad(X.astype(np.float32), ((0, -len(X) % PREDICT_ROWS), (0, 0)))
    layout = Layout.of(structure)
    blocks = padded.reshape(-1, PREDICT_ROWS, X.shape[1])
    return np.hstack([_run(forward, weights, layout, block.T) for block in blocks]).T[: len(X)]
