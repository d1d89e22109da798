"""Each training function on problems with a known answer."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest

from leafboard_classifiers.hybrid.minimisers import MINIMISERS

RNG = np.random.default_rng(0)
A = (RNG.normal(size=(40, 6)) * np.geomspace(1, 5, 6) / 10).astype("f4")
B = RNG.normal(size=40).astype("f4")


def linear(w):
    return A @ w - B


def rosenbrock(w):
    return jnp.array([10 * (w[1] - w[0] ** 2), 1 - w[0]])


def minimised(name, residuals, start, epochs, rate=0.01):
    minimiser, start = MINIMISERS[name], jnp.array(start, "f4")
    first = (start, minimiser.start(start, jnp.float32(rate)))
    return jax.lax.fori_loop(0, epochs, lambda _, now: minimiser.step(residuals, *now), first)[0]


# Levenberg-Marquardt solves a linear problem at once, conjugate gradients in a step per unknown.
@pytest.mark.parametrize(
    ("name", "epochs"), [("trainlm", 2), ("trainscg", 8), ("trainrp", 200), ("traingdm", 2000)]
)
def test_least_squares_is_solved_as_fast_as_theory_says_and_stays_solved(name, epochs):
    for count in (epochs, 10 * epochs):
        found = minimised(name, linear, np.zeros(6), count)
        np.testing.assert_allclose(found, np.linalg.lstsq(A, B)[0], atol=2e-3)


@pytest.mark.parametrize(
    ("name", "epochs"), [("trainlm", 30), ("trainscg", 150), ("trainrp", 5000)]
)
def test_rosenbrocks_valley(name, epochs):
    np.testing.assert_allclose(minimised(name, rosenbrock, [-1.2, 1], epochs), [1, 1], atol=0.01)


def test_a_levenberg_marquardt_step_is_the_textbook_one():
    step = np.linalg.solve(A.T @ A + 1e-3 * np.eye(6), A.T @ B)
    np.testing.assert_allclose(minimised("trainlm", linear, np.zeros(6), 1), step, atol=2e-4)


def test_momentum_equals_optaxs():
    sgd, w = optax.sgd(0.001, momentum=0.9), jnp.zeros(6)
    state = sgd.init(w)
    for _ in range(5):
        updates, state = sgd.update(2 * A.T @ linear(w), state)
        w += updates
    np.testing.assert_allclose(minimised("traingdm", linear, np.zeros(6), 5), w, rtol=1e-4)


def test_resilient_steps_grow_by_a_fifth_whatever_the_gradient():
    found = minimised("trainrp", lambda w: jnp.array([1e3, 1e-3]) * (w - 9), [0, 0], 3, rate=1)
    np.testing.assert_allclose(found, 1 + 1.2 + 1.44, rtol=1e-6)
