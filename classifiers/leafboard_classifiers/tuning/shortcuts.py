"""Held-out scores for many settings at once, from work that they share.

Each takes an inner fold and some settings, and gives scores (held rows, classes) for each. They
suit models that a rotation of the bands does not change.
"""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC

from leafboard_classifiers.base import mean_discriminant
from leafboard_datasets import Floats, Ints

Settings = Sequence[dict[str, Any]]
# A price of margin violations that needs more steps than this is a poor one anyway.
_MOST_STEPS = 20_000


class InnerFold(NamedTuple):
    """Training rows `X` with class codes `y`, and `held` rows, in the same coordinates.

    Those have as much variance in all as standardised `bands` would.
    """

    X: Floats
    y: Ints
    held: Floats
    bands: int

    def after(self, step: Callable[[Floats], Floats]) -> InnerFold:
        """The fold with a step applied to both kinds of rows."""
        return self._replace(X=step(self.X), held=step(self.held))


def nearest_mean(fold: InnerFold) -> Floats:
    """The scores of a discriminant analysis that takes the input to be white already."""
    weights, offsets = mean_discriminant(fold.X, fold.y, fold.bands)
    return np.asarray(fold.held @ weights + offsets)


def _linear_svm(fold: InnerFold, settings: Settings) -> Iterator[Floats]:
    kernels = fold.X @ fold.X.T, fold.held @ fold.X.T
    return (_svm(*kernels, fold.y, each["C"]) for each in settings)


def _radial_svm(fold: InnerFold, settings: Settings) -> Iterator[Floats]:
    distances = [_squared_distances(rows, fold.X) for rows in (fold.X, fold.held)]
    kernels = cache(lambda gamma: [np.exp(-gamma * each) for each in distances])
    for each in settings:
        own, held = kernels(1 / fold.bands if each["gamma"] == "scale" else each["gamma"])
        yield _svm(own, held, fold.y, each["C"])


def _neighbours(fold: InnerFold, settings: Settings) -> Iterator[Floats]:
    nearest = fold.y[np.argsort(_squared_distances(fold.held, fold.X), axis=1)]
    for each in settings:
        votes = np.eye(fold.y.max() + 1)[nearest[:, : each["n_neighbors"]]].sum(axis=1)
        yield np.log(votes + 0.5)


def _svm(kernel: Floats, held: Floats, y: Ints, C: float) -> Floats:
    unchecked = config_context(assume_finite=True, skip_parameter_validation=True)
    with unchecked, warnings.catch_warnings(action="ignore"):
        svc = SVC(C=C, kernel="precomputed", max_iter=_MOST_STEPS).fit(kernel, y)
        values: Floats = svc.decision_function(held)
    return np.column_stack([-values, values]) if values.ndim == 1 else values


def _squared_distances(rows: Floats, others: Floats) -> Floats:
    squares = np.sum(rows**2, axis=1)[:, None] + np.sum(others**2, axis=1)
    return np.asarray(squares - 2 * rows @ others.T)


SHORTCUTS: dict[str, Callable[[InnerFold, Settings], Iterator[Floats]]] = {
    "linear-svm": _linear_svm,
    "radial-svm": _radial_svm,
    "neighbours": _neighbours,
}
