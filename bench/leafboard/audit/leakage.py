"""How much higher cheap models score when a split cuts through the sampling units."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import StandardScaler

from leafboard_classifiers import inner_folds
from leafboard_datasets import Floats, Ints, Mask

_FOLDS = 5
_MOST_ROWS = 3000
_MOST_BANDS = 250
_LEAST_LEAK = 0.03
Probe = Callable[[Floats, Ints, Floats], Ints]


def shuffled_score(X: Floats, y: Ints, units: Ints) -> dict[str, float] | None:
    """A ridge classifier's CCR in folds `by_group` and `by_row`, on the rows that both can test."""
    if (found := _tested(X, y, units, np.arange(len(y)), _ridge)) is None:
        return None
    return {"by_group": float(found[1].mean()), "by_row": float(found[2].mean())}


def leak(X: Floats, y: Ints, outer: Ints, units: Ints) -> dict[str, Any] | None:
    """A probe's CCR in folds by `outer` unit and by `units`, if the second is clearly higher.

    A linear model shows what a whole site shares, and a nearest neighbour what replicates do.
    """
    for name, probe in {"ridge": _ridge, "nearest-neighbour": _nearest}.items():
        if (found := _tested(X, y, outer, units, probe)) is None:
            return None
        unit, whole, cut = found
        gains = cut.astype(float) - whole
        error = np.linalg.norm(np.bincount(unit, gains - gains.mean())) / len(gains)
        if gains.mean() > max(_LEAST_LEAK, 1.65 * error):
            return {"probe": name, "whole": float(whole.mean()), "cut": float(cut.mean())}
    return None


def _tested(
    X: Floats, y: Ints, outer: Ints, inner: Ints, probe: Probe
) -> tuple[Ints, Mask, Mask] | None:
    """Of the rows that both splits test: the outer unit, and whether each split got it right."""
    rng = np.random.default_rng(0)
    # Whole groups are sampled while that leaves enough of them, to keep their sizes.
    shuffled = rng.permutation(len(y))
    order = shuffled[np.argsort(rng.permutation(outer.max() + 1)[outer[shuffled]], kind="stable")]
    rows = order[:_MOST_ROWS]
    if len(np.unique(outer[rows])) < 10 * len(np.unique(y)):
        rows = shuffled[:_MOST_ROWS]
    X, y = X[rows, :: -(-X.shape[1] // _MOST_BANDS)], y[rows]
    splits = [inner_folds(y, units[rows], rng, _FOLDS) for units in (outer, inner)]
    if not all(splits) or len(np.unique(y)) < 2:
        return None
    if not (tested := np.any(splits[0], axis=0) & np.any(splits[1], axis=0)).any():
        return None
    whole, cut = (_correct(X, y, folds, probe)[tested] for folds in splits)
    return outer[rows][tested], whole, cut


def _correct(X: Floats, y: Ints, folds: list[Mask], probe: Probe) -> Mask:
    correct = np.zeros(len(y), dtype=bool)
    for held in folds:
        scaler = StandardScaler().fit(X[~held])
        predicted = probe(scaler.transform(X[~held]), y[~held], scaler.transform(X[held]))
        correct[held] = predicted == y[held]
    return correct


def _ridge(X: Floats, y: Ints, new: Floats) -> Ints:
    return np.asarray(RidgeClassifier().fit(X, y).predict(new))


def _nearest(X: Floats, y: Ints, new: Floats) -> Ints:
    return np.asarray(y[np.argmin(np.sum(X**2, axis=1) - 2 * new @ X.T, axis=1)])
