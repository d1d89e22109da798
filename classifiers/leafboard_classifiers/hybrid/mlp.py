"""One compiled MLP that can take any structure.

The weights always have the size of the largest structure, and the structure is an argument, so
a search compiles once for each training function. Rows lie along the last axis, which suits the
CPU's vector units.
"""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import Array
from jax.flatten_util import ravel_pytree

from leafboard_classifiers.base import Rows
from leafboard_classifiers.compiling import compiled
from leafboard_classifiers.hybrid.minimisers import MINIMISERS, Minimiser
from leafboard_classifiers.hybrid.space import MOST_LAYERS, MOST_NEURONS, TRANSFERS, Structure
from leafboard_datasets import Floats

Weights = list[tuple[Any, Any]]
PREDICT_ROWS = 256
_FIRST_WIDTHS = (5, 10, 15, 20, MOST_NEURONS)

_TRANSFER: dict[str, Callable[[Array, Array], Array]] = {
    "satlins": lambda z, live: jnp.clip(z, -1, 1),
    "radbas": lambda z, live: jnp.exp(-z * z),
    "softmax": lambda z, live: jax.nn.softmax(jnp.where(live > 0, z, -1e30), axis=0),
    "purelin": lambda z, live: z,
    "tansig": lambda z, live: jnp.tanh(z),
    "logsig": lambda z, live: jax.nn.sigmoid(z),
    "poslin": lambda z, live: jax.nn.relu(z),
}


class Wiring(NamedTuple):
    """A structure as arrays: live neurons (layers, neurons, 1), transfers (layers,) and depth."""

    live: Any
    transfers: Any
    depth: Any

    @classmethod
    def of(cls, structure: Structure) -> Wiring:
        """The wiring of a structure."""
        live = np.zeros((MOST_LAYERS, MOST_NEURONS, 1), np.float32)
        transfers = np.zeros(MOST_LAYERS, np.int32)
        for layer, (width, name) in enumerate(
            zip(structure.neurons, structure.transfers, strict=True)
        ):
            live[layer, :width] = 1
            transfers[layer] = TRANSFERS.index(name)
        return cls(live, transfers, np.int32(len(structure.neurons)))


class Batch(NamedTuple):
    """Values (bands, rows), one-hot targets (classes, rows) and residuals' factors (1, rows)."""

    X: Any
    targets: Any
    factor: Any

    @classmethod
    def of(cls, rows: Rows, classes: int) -> Batch:
        """The rows, padded with weightless ones so that similar folds share compiled code."""
        count = len(rows.X)
        step = max(128, 2 ** (count.bit_length() - 4))
        padding = ((0, 0), (0, -count % step))
        parts = (
            rows.X.T,
            np.eye(classes)[:, rows.y],
            np.full((1, count), (count * classes) ** -0.5),
        )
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


def forward(weights: Weights, wiring: Wiring, X: Array) -> Array:
    """Class probabilities (classes, rows) for values (bands, rows)."""

    def transferred(layer: int, products: Array) -> Array:
        live, transfers = wiring.live[layer], [_TRANSFER[name] for name in TRANSFERS]
        out = jax.lax.switch(wiring.transfers[layer], transfers, products + weights[layer][1], live)
        return jnp.multiply(out, live)

    def first_products(width: int) -> Array:
        return jnp.pad(weights[0][0][:width] @ X, ((0, MOST_NEURONS - width), (0, 0)))

    def deeper(layer: int, h: Array) -> Array:
        return transferred(layer, weights[layer][0] @ h)

    # The first layer is most of the work, so a narrow one computes only some of its rows.
    narrowest = jnp.sum(wiring.live[0].sum() > jnp.array(_FIRST_WIDTHS))
    h = transferred(
        0, jax.lax.switch(narrowest, [partial(first_products, w) for w in _FIRST_WIDTHS])
    )
    for layer in range(1, MOST_LAYERS):
        h = jax.lax.cond(layer < wiring.depth, partial(deeper, layer), lambda h: h, h)
    kernel, bias = weights[-1]
    return jax.nn.softmax(kernel @ h + bias, axis=0)


def residuals(weights: Weights, wiring: Wiring, batch: Batch) -> Array:
    """Residuals (classes, rows) whose squares add up to the mean squared error."""
    errors: Array = batch.factor * (forward(weights, wiring, batch.X) - batch.targets)
    return errors


def _train(
    minimiser: Minimiser,
    weights: Weights,
    wiring: Wiring,
    training: Batch,
    held: Batch | None,
    epochs: Array,
    rate: Array,
    penalties: Array | None,
) -> tuple[Weights, Array]:
    vector, unflatten = ravel_pytree(weights)

    def to_minimise(vector: Array) -> Array:
        errors = residuals(unflatten(vector), wiring, training)
        return errors if penalties is None else jnp.append(errors, penalties * vector)

    def to_judge(vector: Array) -> Array:
        return to_minimise(vector) if held is None else residuals(unflatten(vector), wiring, held)

    def unfinished(carry: Any) -> Any:
        _, _, epoch, (_, _, best_epoch) = carry
        return (epoch < epochs) & (epoch - best_epoch < (minimiser.patience or epochs))

    def one_epoch(carry: Any) -> Any:
        vector, state, epoch, best = carry
        vector, state = minimiser.step(to_minimise, vector, state)
        error = jnp.sum(to_judge(vector) ** 2)
        best = jax.tree.map(partial(jnp.where, error < best[1]), (vector, error, epoch + 1), best)
        return vector, state, epoch + 1, best

    start = (vector, minimiser.start(vector, rate), 0, (vector, jnp.float32(jnp.inf), 0))
    vector, lowest, _ = jax.lax.while_loop(unfinished, one_epoch, start)[3]
    return unflatten(vector), jnp.minimum(lowest, 1)


_TRAINERS = {name: partial(_train, minimiser) for name, minimiser in MINIMISERS.items()}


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
    held: Batch | None,
    epochs: int,
    learning_rate: float,
    rng: np.random.Generator,
    decay: float = 0,
) -> tuple[Weights, float]:
    """Train on whole batches. Returns the weights that do best on `held`, and their error.

    Without `held` rows the best weights are those with the least training error and penalty.
    """
    weights = initial_weights(structure, len(training.X), len(training.targets), rng)
    penalties = _penalties(weights, decay) * np.asarray(training.factor).max() if decay else None
    settings = (np.int32(epochs), np.float32(learning_rate), penalties)
    best, error = _run(
        _TRAINERS[structure.training], weights, Wiring.of(structure), training, held, *settings
    )
    return best, float(error)


def _penalties(weights: Weights, decay: float) -> Floats:
    """What to multiply each weight by for its residual. Its square counts once for each input."""
    factors = [
        (np.full(kernel.shape, decay * kernel.shape[1]), np.zeros(bias.shape))
        for kernel, bias in weights
    ]
    return np.sqrt(np.concatenate(jax.tree.leaves(factors), axis=None, dtype=np.float32))


def probabilities(weights: Weights, structure: Structure, X: Floats) -> Floats:
    """Class probabilities (rows, classes) for values (rows, bands)."""
    padded = np.pad(X.astype(np.float32), ((0, -len(X) % PREDICT_ROWS), (0, 0)))
    wiring = Wiring.of(structure)
    blocks = padded.reshape(-1, PREDICT_ROWS, X.shape[1])
    return np.hstack([_run(forward, weights, wiring, block.T) for block in blocks]).T[: len(X)]
