"""What is worked out from single predictions: counts, ranks, losses and votes."""

import numpy as np

from leafboard_datasets import Floats, Ints, Mask


def confusion_matrix(true: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts (classes, classes) from class codes (rows,)."""
    return np.bincount(true * classes + predicted, minlength=classes**2).reshape(classes, classes)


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
