"""A Keras model compiled into pure functions of its weights, once for each shape."""

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, lru_cache, partial
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from leafboard_classifiers.compiling import as_compile_time, compiled
from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.fast_layers import on_cpu
from leafboard_datasets import Floats, Ints

# Predicting this many values at a time keeps the feature maps in the processor's cache.
_PREDICT_VALUES = 4096
_STEPS_AT_ONCE = 64
# Larger inputs gain nothing from a compiled loop. Images lose: XLA's convolutions are slow in one.
_MOST_VALUES_TO_LOOP = 8192
_GATE_ROWS = 1024
# Keras's own epsilon, so that training matches `keras.optimizers.Adam`.
_OPTIMIZERS = {"adam": optax.scale_by_adam(eps=1e-7), "sgd": optax.trace(decay=0.9)}


class Weights(NamedTuple):
    """A model's variables, in Keras's order: those that learn, and the rest."""

    trainable: list[Any]
    state: list[Any]


class Batches(NamedTuple):
    """Inputs (steps, rows, ...), class codes (steps, rows), and which rows are not filler.

    Each step has its own learning `rate`, shape (steps,).
    """

    X: Any
    y: Any
    real: Any
    rate: Any


class Program:
    """One model's compiled steps. It holds no weights, so every fit of that shape shares it."""

    def __init__(self, model: keras.Model) -> None:
        self.model = model
        self._weights = Weights(
            _shapes(model.trainable_variables), _shapes(model.non_trainable_variables)
        )
        self._shape = shape = model.input_shape[1:]
        loops = len(shape) < 3 and math.prod(shape) <= _MOST_VALUES_TO_LOOP
        self.steps_at_once = _STEPS_AT_ONCE if loops else 1
        positions = math.prod(shape[:-1]) if on_cpu() else 1
        self._predict_rows = min(max(_PREDICT_VALUES // positions, 1), 32)
        self._steps: dict[tuple[int, str], Any] = {}

    def initial_weights(self, rng: np.random.Generator, first: Weights | None = None) -> Weights:
        """Keras's default initial values, drawn with NumPy, which compiles nothing.

        `first` gives the values of the first layers, where those are pretrained.
        """
        variables = self.model.trainable_variables, self.model.non_trainable_variables
        return Weights(
            *(
                [*given, *(_initial_value(variable, rng) for variable in part[len(given) :])]
                for given, part in zip(first or ([], []), variables, strict=True)
            )
        )

    def initial_moments(self, optimizer: str) -> Any:
        """The optimizer's state before the first step."""
        shapes = jax.eval_shape(_OPTIMIZERS[optimizer].init, self._weights.trainable)
        return jax.tree.map(lambda shape: np.zeros(shape.shape, shape.dtype), shapes)

    def steps(self, batch_size: int, optimizer: str) -> Any:
        """The compiled `(weights, moments, batches, count, smoothing) -> (weights, moments, loss)`.

        It takes the first `count` of `steps_at_once` batches, so any number of rows fits one shape.
        The loss is the sum over their rows, without the label smoothing.
        """
        if (key := (batch_size, optimizer)) not in self._steps:
            shape, moments = (self.steps_at_once, batch_size), self.initial_moments(optimizer)
            codes, rates = np.zeros(shape, np.int32), np.zeros(self.steps_at_once, np.float32)
            batches = Batches(self._inputs(*shape), codes, np.ones(shape, bool), rates)
            examples = (self._weights, moments, batches, np.int32(0), np.float32(0))
            self._steps[key] = compiled(partial(self._train, optimizer), *examples, donate=(0, 1))
        return self._steps[key]

    def inputs(self, X: Any, index: Ints) -> Floats:
        """The rows of X at an index of any shape, as the model takes them."""
        return np.asarray(X[index], np.float32).reshape(*index.shape, *self._shape)

    def outputs(self, weights: Weights, X: Any) -> Floats:
        """The model's output for each row of X, an array or a `Stream`."""
        rows = np.pad(np.arange(len(X)), (0, -len(X) % self._predict_rows))
        weights, blocks = jax.device_put(weights), rows.reshape(-1, self._predict_rows)
        parts = [np.asarray(self._forward(weights, self.inputs(X, block))) for block in blocks]
        return np.concatenate(parts, dtype=np.float64)[: len(X)]

    def mean_attention(self, weights: Weights, X: Floats) -> Floats:
        """The attention gate, averaged over values (rows, bands): shape (bands,), or (1,)."""
        own = {
            id(v): w for v, w in zip(self.model.trainable_variables, weights.trainable, strict=True)
        }
        values = [own[id(variable)] for variable in self._gate[0].trainable_variables]
        sample = np.resize(np.arange(0, len(X), -(-len(X) // _GATE_ROWS)), _GATE_ROWS)
        return np.asarray(self._gate[1](values, self.inputs(X, sample)), dtype=np.float64)

    @cached_property
    def _gate(self) -> tuple[keras.Model, Any]:
        gate = keras.Model(self.model.input, self.model.get_layer("gate").output)

        def mean(values: list[Any], X: jax.Array) -> Any:
            return gate.stateless_call(values, [], X)[0].mean(axis=(0, 2))

        return gate, compiled(mean, _shapes(gate.trainable_variables), self._inputs(_GATE_ROWS))

    @cached_property
    def _forward(self) -> Any:
        def forward(weights: Weights, X: jax.Array) -> Any:
            return self.model.stateless_call(*weights, X, training=False)[0]

        return compiled(forward, self._weights, self._inputs(self._predict_rows))

    def _inputs(self, *rows: int) -> jax.ShapeDtypeStruct:
        return jax.ShapeDtypeStruct((*rows, *self._shape), np.float32)

    def _train(
        self,
        optimizer: str,
        weights: Weights,
        moments: Any,
        batches: Batches,
        count: Any,
        smoothing: Any,
    ) -> Any:
        def step(index: Any, carry: tuple[Weights, Any, jax.Array]) -> Any:
            weights, moments, total = carry
            batch = Batches(*(part[index] for part in batches))
            gradient, (state, loss) = jax.grad(self._loss, has_aux=True)(*weights, batch, smoothing)
            directions, moments = _OPTIMIZERS[optimizer].update(gradient, moments)
            trainable = jax.tree.map(lambda w, d: w - batch.rate * d, weights.trainable, directions)
            return Weights(trainable, state), moments, total + loss

        start = (weights, moments, jnp.float32(0))
        return jax.lax.fori_loop(0, count, step, start) if len(batches.y) > 1 else step(0, start)

    def _loss(self, trainable: list[Any], state: list[Any], batch: Batches, smoothing: Any) -> Any:
        X, y, real, _ = batch
        logits, state = self.model.stateless_call(trainable, state, X, training=True)
        total = jnp.sum(real * optax.softmax_cross_entropy_with_integer_labels(logits, y))
        uniform = -jnp.sum(real * jax.nn.log_softmax(logits).mean(axis=1))
        return ((1 - smoothing) * total + smoothing * uniform) / real.sum(), (state, total)


@lru_cache(maxsize=8)
def program(build: Callable[..., keras.Model], *arguments: Any) -> Program:
    """The program for the model `build(*arguments)`."""
    with as_compile_time(), without_values():
        return Program(build(*arguments))


@contextmanager
def without_values() -> Iterator[keras.StatelessScope]:
    """A scope for building models whose variables stay empty, since filling them is slow."""
    try:
        with keras.StatelessScope(initialize_variables=False) as scope:
            yield scope
    finally:
        # Keras lists the variables that it left empty, to fill them when any later scope ends.
        keras.src.backend.common.global_state.set_global_attribute("uninitialized_variables", [])


def _shapes(variables: list[keras.Variable]) -> list[jax.ShapeDtypeStruct]:
    return [jax.ShapeDtypeStruct(variable.shape, variable.dtype) for variable in variables]


def _initial_value(variable: keras.Variable, rng: np.random.Generator) -> Any:
    shape = variable.shape
    if variable.name == "kernel":
        limit = np.sqrt(6 / (np.prod(shape[:-2]) * (shape[-2] + shape[-1])))
        return (2 * rng.random(shape, np.float32) - 1) * np.float32(limit)
    if variable.name == "seed_generator_state":
        return np.array([rng.integers(2**31), 0], variable.dtype)
    return np.full(shape, {"gamma": 1, "beta": 0, "bias": 0}[variable.name], variable.dtype)
