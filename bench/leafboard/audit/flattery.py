"""How much a split that ignored the groups would have flattered a cheap model."""

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import StandardScaler

from leafboard_classifiers.arrays import Floats, Ints, Mask
from leafboard_classifiers.splits import inner_folds

_FOLDS = 5
_MOST_ROWS = 3000
_MOST_BANDS = 250


def flattery(X: Floats, y: Ints, units: Ints) -> dict[str, float] | None:
    """A ridge classifier's CCR in folds `by_group` and `by_row`, on the rows that both can test."""
    rng = np.random.default_rng(0)
    # Whole groups are sampled while that leaves enough of them, to keep their sizes.
    shuffled = rng.permutation(len(y))
    order = shuffled[np.argsort(rng.permutation(len(y))[units[shuffled]], kind="stable")]
    rows = order[:_MOST_ROWS]
    if len(np.unique(units[rows])) < 10 * len(np.unique(y)):
        rows = shuffled[:_MOST_ROWS]
    X, y = X[rows, :: -(-X.shape[1] // _MOST_BANDS)], y[rows]
    by_group = inner_folds(y, units[rows], rng, _FOLDS)
    if not by_group or len(np.unique(y)) < 2:
        return None
    tested = np.any(by_group, axis=0)
    splits = {"by_group": by_group, "by_row": inner_folds(y, None, rng, _FOLDS)}
    return {name: float(_correct(X, y, folds)[tested].mean()) for name, folds in splits.items()}


def _correct(X: Floats, y: Ints, folds: list[Mask]) -> Mask:
    correct = np.zeros(len(y), dtype=bool)
    for held in folds:
        scaler = StandardScaler().fit(X[~held])
        model = RidgeClassifier().fit(scaler.transform(X[~held]), y[~held])
        correct[held] = model.predict(scaler.transform(X[held])) == y[held]
    return correct
