"""Permutation importance of stretches of bands, for any model."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from leafboard_classifiers.arrays import Floats, Ints, Labels
from leafboard_classifiers.preprocessing.step import stretches

STRETCHES = 24
_TESTS = 400


def stretch_edges(bands: int, axis: Floats | None) -> Ints:
    """Where about `STRETCHES` stretches begin and end. None reaches across a gap in the axis."""
    unbroken = [] if axis is None else stretches(axis)
    if not 0 < len(unbroken) <= STRETCHES:
        unbroken = [np.arange(bands)]
    cuts = [
        np.linspace(run[0], run[-1] + 1, max(1, round(STRETCHES * len(run) / bands)) + 1)
        for run in unbroken
    ]
    return np.unique(np.concatenate(cuts).round().astype(int))


def band_importance(
    predict: Callable[[Floats], Labels], X: Floats, y: Labels, test: Ints, edges: Ints, seed: int
) -> Floats:
    """The accuracy lost when each stretch between `edges` is swapped for another row's.

    A stretch of each test row is replaced by that of a random other row. The donors come from
    outside the test fold, because a fold of whole groups may hold a single class. Neighbouring
    bands go together, since a model could read one band's value from the next.
    """
    rng = np.random.default_rng(seed)
    rows = rng.choice(test, _TESTS, replace=False) if len(test) > _TESTS else test
    rows = np.tile(rows, _TESTS // len(rows))
    donors = X[rng.choice(np.delete(np.arange(len(X)), test), len(rows))]

    def accuracy(start: int, end: int) -> float:
        changed = X[rows]
        changed[:, start:end] = donors[:, start:end]
        return float(np.mean(predict(changed) == y[rows]))

    whole = accuracy(0, 0)
    return np.array([whole - accuracy(*ends) for ends in pairwise(edges)])
