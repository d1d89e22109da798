"""ROC curves whose areas are the AUCs that the tables give."""

import numpy as np

from leafboard.score.outcome import Predictions
from leafboard_datasets import Floats, Mask

# Closer together near 0, where a good classifier's curve does all its climbing.
FP_RATES = np.linspace(0, 1, 301) ** 2


def roc_curves(made: Predictions) -> Floats:
    """Each class's true-positive rate at `FP_RATES`, shape (classes, rates).

    As for the AUC, it is the mean over the folds that hold both sides, which are pooled only where
    none does. A class that was never tested has NaN.
    """
    assert made.scores is not None
    folds = np.split(np.arange(len(made.true)), np.flatnonzero(np.diff(made.trial)) + 1)
    curves = np.full((made.classes, len(FP_RATES)), np.nan)
    for code in range(made.classes):
        positive, scores = made.true == code, made.scores[:, code]
        for parts in (folds, [np.concatenate(folds)]):
            if usable := [rows for rows in parts if 0 < positive[rows].sum() < len(rows)]:
                curves[code] = np.mean([_curve(positive[r], scores[r]) for r in usable], axis=0)
                break
    return curves


def _curve(positive: Mask, scores: Floats) -> Floats:
    # scikit-learn's `roc_curve` spends ten times this on checking its input.
    order = np.argsort(-scores)
    ends = np.r_[np.flatnonzero(np.diff(scores[order])), len(order) - 1]
    hits = np.r_[0, np.cumsum(positive[order])[ends]]
    alarms = np.r_[0, ends + 1] - hits
    rates: Floats = np.interp(FP_RATES, alarms / alarms[-1], hits / hits[-1])
    return rates
