"""Calibrating and weighing held-out logits, by their log loss."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from leafboard_datasets import Floats, Ints

# Where nothing helps, the candidates still break ties between classes of equal size.
_LEAST_WEIGHT = 1e-3
_NEWTON_STEPS = 7


def calibrate(logits: Floats, y: Ints) -> tuple[Floats, Floats]:
    """For each of logits (candidates, rows, classes): the best multiplier, and its log loss."""
    logits = np.ascontiguousarray((logits - logits.mean(axis=2, keepdims=True)).mT)
    multiplier = 1 / np.maximum(logits.std(axis=(1, 2)), 1e-9)
    logits -= logits.max(axis=1, keepdims=True)
    wanted = (logits * _targets(y, logits.shape[1]).T).sum(axis=1).mean(axis=1)
    for _ in range(_NEWTON_STEPS):
        odds = np.exp(multiplier[:, None, None] * logits)
        total = odds.sum(axis=1)
        odds *= logits
        mean = odds.sum(axis=1) / total
        curvature = ((odds * logits).sum(axis=1) / total - mean**2).mean(axis=1)
        step = (mean.mean(axis=1) - wanted) / np.maximum(curvature, 1e-300)
        multiplier = np.clip(multiplier - step, multiplier / 2, multiplier * 2)
    total = np.exp(multiplier[:, None, None] * logits).sum(axis=1)
    return multiplier, np.log(total).mean(axis=1) - multiplier * wanted


def weigh(logits: Floats, prior: Floats, y: Ints, prices: Floats) -> tuple[Floats, float]:
    """The positive weights for calibrated logits (candidates, rows, classes), and the prior's.

    A candidate's squared weight costs its price in nats, which spreads weight among equals.
    The log prior (rows, classes) weighs from 0 to 1: class sizes that come of how large a few
    groups happened to be say little about a new group.
    """
    columns = np.concatenate([logits, prior[None]])
    columns = (columns - columns.mean(axis=2, keepdims=True)).reshape(len(columns), -1)
    targets = _targets(y, prior.shape[1])
    price = np.r_[prices, 0]

    def loss(weights: Floats) -> tuple[float, Floats]:
        log_p = log_softmax((weights @ columns).reshape(targets.shape), axis=1)
        gradient = columns @ (np.exp(log_p) - targets).ravel() + 2 * price * weights
        return price @ weights**2 - (targets * log_p).sum(), gradient

    bounds = [(_LEAST_WEIGHT, None)] * len(logits) + [(0, 1)]
    start = np.full(len(columns), 1 / len(logits))
    weights = minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x
    return weights[:-1], float(weights[-1])


def _targets(y: Ints, classes: int) -> Floats:
    """One-hot labels, with one row's worth of doubt: no errors so far is not certainty."""
    doubt = 1 / (len(y) + 1)
    targets: Floats = (1 - doubt) * np.eye(classes)[y] + doubt / classes
    return targets
