"""A Keras model compiled into pure functions of its weights, once for each shape."""

from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from leafboard_classifiers.arrays import Floats
from leafboard_classifiers.compiling import compiled, counted
from leafboard_classifiers.networks.backend import keras

# Predicting this many values at a time keeps the feature maps in the processor's cache.
_PREDICT_VALUES = 4096
STEPS_AT_ONCE = 64
_GATE_ROWS = 1024
# Keras's own epsilon, so that training matches `keras.optimizers.Adam`.
_ADAM = optax.scale_by_adam(eps=1e-7)


class Weights(NamedTuple):
    """A model's variables, in Keras's order: those that learn, and the rest."""

    trainable: list[Any]
    state: list[Any]


class Batches(NamedTuple):
    """Spectra (steps, rows, bands), class codes (steps, rows), and which rows are not filler."""

    X: Any
    y: Any
    real: Any


class Program:
    """One model's compiled steps. It holds no weights, so every fit of that shape shares it."""

    def __init__(self, model: keras.Model) -> None:
        self.model = model
        self._weights = Weights(
            _shapes(model.trainable_variables), _shapes(model.non_trainable_variables)
        )
        self._predict_rows = min(max(_PREDICT_VALUES // model.input_shape[1], 1), 32)
        self._steps: dict[int, Any] = {}

    def initial_weights(self, rng: np.random.Generator) -> Weights:
        """Keras's default initial values, drawn with NumPy, which compiles nothing."""
        return Weights(
            [_initial_value(v, rng) for v in self.model.trainable_variables],
            [_initial_value(v, rng) for v in self.model.non_trainable_variables],
        )

    def initial_moments(self) -> Any:
        """Adam's state before the first step."""
        shapes = jax.eval_shape(_ADAM.init, self._weights.trainable)
        return jax.tree.map(lambda shape: np.zeros(shape.shape, shape.dtype), shapes)

    def steps(self, batch_size: int) -> Any:
        """The compiled `(weights, moments, batches, count, rate) -> (weights, moments, loss)`.

        It takes the first `count` of STEPS_AT_ONCE batches, so any number of rows fits one shape.
        The loss is the sum over their rows.
        """
        if batch_size not in self._steps:
            shape = (STEPS_AT_ONCE, batch_size)
            batches = Batches(
                self._spectra(*shape), np.zeros(shape, np.int32), np.ones(shape, bool)
            )
            examples = (self._weights, self.initial_moments(), batches, np.int32(0), np.float32(0))
            self._steps[batch_size] = compiled(self._train, *examples, donate=(0, 1))
        return self._steps[batch_size]

    def logits(self, weights: Weights, X: Floats) -> Floats:
        """Logits (rows, classes) for values (rows, bands)."""
        padded = np.pad(X.astype(np.float32), ((0, -len(X) % self._predict_rows), (0, 0)))
        weights = jax.device_put(weights)
        blocks = padded.reshape(-1, self._predict_rows, X.shape[1])
        parts = [self._forward(weights, block) for block in blocks]
        return np.concatenate(parts, dtype=np.float64)[: len(X)]

    def mean_gate(self, weights: Weights, X: Floats) -> Floats:
        """The attention gate, averaged over values (rows, bands): shape (bands,), or (1,)."""
        own = {
            id(v): w for v, w in zip(self.model.trainable_variables, weights.trainable, strict=True)
        }
        values = [own[id(variable)] for variable in self._gate[0].trainable_variables]
        sample = np.resize(X[:: -(-len(X) // _GATE_ROWS)], (_GATE_ROWS, X.shape[1]))
        return np.asarray(self._gate[1](values, sample.astype(np.float32)), dtype=np.float64)

    @cached_property
    def _gate(self) -> tuple[keras.Model, Any]:
        gate = keras.Model(self.model.input, self.model.get_layer("gate").output)

        def mean(values: list[Any], X: jax.Array) -> Any:
            return gate.stateless_call(values, [], X[..., None])[0].mean(axis=(0, 2))

        return gate, compiled(mean, _shapes(gate.trainable_variables), self._spectra(_GATE_ROWS))

    @cached_property
    def _forward(self) -> Any:
        def forward(weights: Weights, X: jax.Array) -> Any:
            return self.model.stateless_call(*weights, X[..., None], training=False)[0]

        return compiled(forward, self._weights, self._spectra(self._predict_rows))

    def _spectra(self, *rows: int) -> Floats:
        return np.zeros((*rows, self.model.input_shape[1]), np.float32)

    def _train(
        self, weights: Weights, moments: Any, batches: Batches, count: Any, rate: Any
    ) -> Any:
        def step(index: jax.Array, carry: tuple[Weights, Any, jax.Array]) -> Any:
            weights, moments, total = carry
            batch = Batches(*(part[index] for part in batches))
            gradient, (state, loss) = jax.grad(self._loss, has_aux=True)(*weights, batch)
            directions, moments = _ADAM.update(gradient, moments)
            trainable = jax.tree.map(lambda w, d: w - rate * d, weights.trainable, directions)
            return Weights(trainable, state), moments, total + loss

        return jax.lax.fori_loop(0, count, step, (weights, moments, jnp.float32(0)))

    def _loss(self, trainable: list[Any], state: list[Any], batch: Batches) -> Any:
        X, y, real = batch
        logits, state = self.model.stateless_call(trainable, state, X[..., None], training=True)
        total = jnp.sum(real * optax.softmax_cross_entropy_with_integer_labels(logits, y))
        return total / real.sum(), (state, total)


@lru_cache(maxsize=8)
def program(build: Callable[..., keras.Model], *arguments: Any) -> Program:
    """The program for the model `build(*arguments)`."""
    with counted(), keras.StatelessScope(initialize_variables=False):
        model = build(*arguments)
    # Keras lists the variables that it left empty, to fill them when any later scope ends.
    keras.src.backend.common.global_state.set_global_attribute("uninitialized_variables", [])
    return Program(model)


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
