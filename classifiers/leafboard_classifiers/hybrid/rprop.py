"""Resilient backpropagation, with the step factors of MATLAB's `trainrp`.

optax has an `rprop`, but it applies each step one epoch late.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp

_GROW, _SHRINK, _SMALLEST, _LARGEST = 1.2, 0.5, 1e-6, 50.0


class State(NamedTuple):
    """Each weight's step size and last direction."""

    sizes: Any
    signs: Any


def start(weights: Any, step_size: jax.Array) -> State:
    """The state before the first step."""
    sizes = jax.tree.map(lambda w: jnp.full_like(w, step_size), weights)
    return State(sizes, jax.tree.map(jnp.zeros_like, weights))


def step(weights: Any, gradient: Any, state: State) -> tuple[Any, State]:
    """Move each weight against its gradient's sign. A weight whose sign flipped waits a step."""
    agreement = jax.tree.map(lambda g, sign: jnp.sign(g) * sign, gradient, state.signs)
    sizes = jax.tree.map(_resized, state.sizes, agreement)
    signs = jax.tree.map(lambda g, a: jnp.where(a < 0, 0, jnp.sign(g)), gradient, agreement)
    moved = jax.tree.map(lambda w, sign, size: w - sign * size, weights, signs, sizes)
    return moved, State(sizes, signs)


def _resized(size: jax.Array, agreement: jax.Array) -> jax.Array:
    factor = jnp.where(agreement > 0, _GROW, jnp.where(agreement < 0, _SHRINK, 1))
    return jnp.clip(size * factor, _SMALLEST, _LARGEST)
