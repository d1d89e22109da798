"""The metrics, as functions of counts. A value that does not exist is NaN."""

from typing import NamedTuple

import numpy as np

from leafboard_classifiers.arrays import Floats, Ints, Mask, Numbers

MACRO = ("recall", "specificity", "fp_rate", "precision", "f_score")


class Margins(NamedTuple):
    """Each class's tests that were right, were of it, and were called it: (..., classes)."""

    hits: Numbers
    actual: Numbers
    called: Numbers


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


def class_rates(margins: Margins) -> dict[str, Floats]:
    """Each class against the rest: arrays of shape (..., classes)."""
    hits, actual, called = margins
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


def overall_rates(margins: Margins) -> dict[str, Floats]:
    """Figures for all classes together, shape (...). Macro averages skip what does not exist."""
    rates = class_rates(margins)
    right, total = margins.hits.sum(axis=-1), margins.actual.sum(axis=-1)
    actual, called = (ratio(counts, total[..., None]) for counts in margins[1:])
    ccr, chance = ratio(right, total), np.sum(actual * called, axis=-1)
    spread = (1 - np.sum(actual**2, axis=-1)) * (1 - np.sum(called**2, axis=-1))
    return {
        "ccr": ccr,
        **{name: mean_of_defined(rates[name]) for name in MACRO},
        "balanced_accuracy": mean_of_defined(rates["recall"]),
        "kappa": ratio(ccr - chance, 1 - chance),
        "mcc": ratio(ccr - chance, np.sqrt(np.maximum(spread, 0))),
    }


def placements(positive: Mask, scores: Floats, folds: Ints) -> tuple[Floats, Floats]:
    """One class's AUC, spread over the rows: each row's placement and weight, both (rows,).

    A row's placement is the share of the other side that it is ranked correctly against. The AUC
    is the weighted mean of the placements of either side. Scores from different fits need not
    share a scale, so rows meet only within a fold, and every fold that holds both sides counts
    the same. Only where none does are the folds pooled.
    """
    placement, weight = np.zeros((2, len(scores)))
    order = np.argsort(folds, kind="stable")
    for parts in (np.split(order, np.flatnonzero(np.diff(folds[order])) + 1), [order]):
        for rows in parts:
            sides = rows[positive[rows]], rows[~positive[rows]]
            if len(sides[0]) and len(sides[1]):
                placement[sides[0]] = _share_below(scores[sides[0]], scores[sides[1]])
                placement[sides[1]] = 1 - _share_below(scores[sides[1]], scores[sides[0]])
                weight[sides[0]], weight[sides[1]] = 1 / len(sides[0]), 1 / len(sides[1])
        if weight.any():
            break
    return placement, weight


def log_losses(true: Ints, probabilities: Floats) -> Floats:
    """Each row's negative log-likelihood, clipped as scikit-learn clips it."""
    given = probabilities[np.arange(len(true)), true]
    losses: Floats = -np.log(np.clip(given, np.finfo(float).eps, 1))
    return losses


def top3_accuracy(true: Ints, scores: Floats | None) -> float:
    """The share of rows whose class has one of the three highest scores, of four classes or more.

    A tie is worth its chance of being broken the right way.
    """
    if scores is None or scores.shape[1] <= 3:
        return np.nan
    own = scores[np.arange(len(true)), true, None]
    return float(np.mean(np.clip((3 - (scores > own).sum(1)) / (scores == own).sum(1), 0, 1)))


def vote_accuracy(true: Ints, predicted: Ints, voters: Ints, classes: int) -> float:
    """The share of sets of `voters` whose commonest prediction is their one label.

    A tie is worth its chance of being broken the right way.
    """
    _, first, voter = np.unique(voters, return_index=True, return_inverse=True)
    votes = np.zeros((len(first), classes))
    np.add.at(votes, (voter, predicted), 1)
    leading = votes == votes.max(axis=1, keepdims=True)
    return float(np.mean(leading[np.arange(len(first)), true[first]] / leading.sum(axis=1)))


def _share_below(values: Floats, others: Floats) -> Floats:
    others = np.sort(others)
    below = np.searchsorted(others, values, "left") + np.searchsorted(others, values, "right")
    return below / (2 * len(others))
