"""MATLAB's training functions. Each minimises a sum of squared residuals over a vector of weights.

`start(weights, rate)` gives the first state, and `step(residuals, weights, state)` one epoch's new
weights and state. All are pure JAX.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
from jax import Array

Residuals = Callable[[Array], Array]
Stepped = tuple[Array, Any]
_CONJUGATE_GRADIENT_STEPS = 20


class Minimiser(NamedTuple):
    """An algorithm, and how many epochs without a better validation error end it, if any do."""

    start: Callable[[Array, Array], Any]
    step: Callable[[Residuals, Array, Any], Stepped]
    patience: int | None = None


def _error(residuals: Residuals) -> Callable[[Array], Array]:
    return lambda weights: jnp.sum(residuals(weights) ** 2)


def _momentum_step(residuals: Residuals, weights: Array, state: Any) -> Stepped:
    """Gradient descent with a momentum of 0.9."""
    velocity, rate = state
    velocity = 0.9 * velocity - 0.1 * rate * jax.grad(_error(residuals))(weights)
    return weights + velocity, (velocity, rate)


def _resilient_step(residuals: Residuals, weights: Array, state: Any) -> Stepped:
    """Each weight has its own step, which grows while its gradient keeps its sign.

    After a change of sign the step shrinks and the weight waits an epoch. optax has this too, but
    applies each step one epoch late.
    """
    sizes, last_signs = state
    signs = jnp.sign(jax.grad(_error(residuals))(weights))
    agreement = signs * last_signs
    sizes = jnp.clip(
        sizes * jnp.where(agreement > 0, 1.2, jnp.where(agreement < 0, 0.5, 1)), 1e-6, 50
    )
    signs = jnp.where(agreement < 0, 0, signs)
    return weights - signs * sizes, (sizes, signs)


def _scaled_conjugate_step(residuals: Residuals, weights: Array, state: Any) -> Stepped:
    """Møller's (1993) scaled conjugate gradient, with exact curvature in place of differences."""
    direction, last_descent, last_slope, damping, accepted = state
    (error, gradient), along = jax.linearize(jax.value_and_grad(_error(residuals)), weights)
    descent = -gradient
    turned = descent + direction * (descent @ (descent - last_descent)) / last_slope
    direction = jnp.where(accepted, turned, direction)
    direction = jnp.where(direction @ descent > 0, direction, descent)
    length, slope, curvature = (
        direction @ direction,
        direction @ descent,
        direction @ along(direction)[1],
    )

    damping = jnp.where(curvature + damping * length <= 0, -2 * curvature / length, damping)
    curvature += damping * length
    trial = weights + slope / curvature * direction
    # The gain, as a share of what the quadratic model promised.
    agreement = jnp.nan_to_num(
        2 * curvature * (error - _error(residuals)(trial)) / slope**2, nan=-1
    )
    raised = damping + curvature * (1 - jnp.maximum(agreement, -100)) / length
    damping = jnp.where(
        agreement >= 0.75, damping / 4, jnp.where(agreement < 0.25, raised, damping)
    )
    damping = jnp.clip(jnp.nan_to_num(damping), 1e-15, 1e15)
    accepted = agreement >= 0
    return jnp.where(accepted, trial, weights), (direction, descent, slope, damping, accepted)


def _levenberg_marquardt_step(residuals: Residuals, weights: Array, damping: Array) -> Stepped:
    """Solves `(J'J + damping) step = -J'r`, raising the damping tenfold until the error falls.

    The Jacobian J is never formed: capped conjugate gradients need only its products.
    """
    r, times_jacobian = jax.linearize(residuals, weights)
    transposed = jax.linear_transpose(times_jacobian, weights)
    error, (descent,) = jnp.sum(r**2), transposed(-r)

    def attempt(last: tuple[Array, Array, Array]) -> tuple[Array, Array, Array]:
        damping = 10 * last[1]
        step, _ = jax.scipy.sparse.linalg.cg(
            lambda v: transposed(times_jacobian(v))[0] + damping * v,
            descent,
            tol=1e-4,
            maxiter=_CONJUGATE_GRADIENT_STEPS,
        )
        return weights + step, damping, _error(residuals)(weights + step) < error

    start = (weights, damping / 10, jnp.bool_(False))
    trial, damping, better = jax.lax.while_loop(lambda a: ~a[2] & (a[1] < 1e6), attempt, start)
    return jnp.where(better, trial, weights), jnp.maximum(damping / 10, 1e-12)


MINIMISERS = {
    "trainlm": Minimiser(lambda w, rate: jnp.float32(1e-3), _levenberg_marquardt_step, patience=6),
    "trainscg": Minimiser(
        lambda w, rate: (0 * w, 0 * w, jnp.float32(1), jnp.float32(5e-7), jnp.bool_(True)),
        _scaled_conjugate_step,
    ),
    "trainrp": Minimiser(lambda w, rate: (jnp.full_like(w, rate), 0 * w), _resilient_step),
    "traingdm": Minimiser(lambda w, rate: (0 * w, rate), _momentum_step),
}
