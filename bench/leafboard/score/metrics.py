"""The metrics. A value that does not exist is NaN.

Confusion matrices have shape (..., classes, classes), with the true class in the rows.
"""

import numpy as np
from scipy.stats import rankdata

from leafboard_classifiers.arrays import Floats, Ints, Mask, Numbers

MACRO = ("recall", "specificity", "fp_rate", "precision", "f_score")


def confusion_matrix(true: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts (classes, classes) from class codes (rows,)."""
    return np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes)


def ratio(part: Numbers, whole: Numbers) -> Floats:
    """`part / whole`, and NaN where the whole is 0."""
    quotient: Floats = np.divide(part, np.where(whole == 0, np.nan, whole))
    return quotient


def mean_of_defined(values: Floats, axis: int = -1) -> Floats:
    """The mean of the values that exist."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


def class_rates(confusion: Numbers) -> dict[str, Floats]:
    """Each class against the rest: arrays of shape (..., classes)."""
    hits = np.diagonal(confusion, axis1=-2, axis2=-1)
    actual, called = confusion.sum(axis=-1), confusion.sum(axis=-2)
    total = actual.sum(axis=-1, keepdims=True)
    false_alarms = called - hits
    rejections = total - actual - false_alarms
    return {
        "recall": ratio(hits, actual),
        "accuracy": ratio(hits + rejections, total),
        "specificity": ratio(rejections, total - actual),
        "fp_rate": ratio(false_alarms, total - actual),
        "precision": ratio(hits, called),
        "f_score": ratio(2 * hits, actual + called),
    }


def overall_rates(confusion: Numbers) -> dict[str, Floats]:
    """CCR, and the macro averages over the classes for which each exists: shape (...)."""
    rates = class_rates(confusion)
    ccr = ratio(np.trace(confusion, axis1=-2, axis2=-1), confusion.sum(axis=(-2, -1)))
    return {"ccr": ccr, **{name: mean_of_defined(rates[name]) for name in MACRO}}


def class_auc(true: Ints, scores: Floats, folds: Ints) -> Floats:
    """One-vs-rest AUC (classes,) from scores (rows, classes) and each row's fold.

    Scores from different fits need not share a scale, so it is the mean over the folds that hold
    both sides. Only a class with no such fold is pooled.
    """
    sides = true[:, None] == np.arange(scores.shape[1])
    per_fold = np.array([_auc(sides[folds == f], scores[folds == f]) for f in np.unique(folds)])
    auc = mean_of_defined(per_fold, axis=0)
    return np.where(np.isnan(auc), _auc(sides, scores), auc) if np.isnan(auc).any() else auc


def _auc(positive: Mask, scores: Floats) -> Floats:
    """The Mann-Whitney statistic of each column."""
    count = positive.sum(axis=0)
    wins = (rankdata(scores, axis=0) * positive).sum(axis=0) - count * (count + 1) / 2
    return ratio(wins, count * (len(scores) - count))
