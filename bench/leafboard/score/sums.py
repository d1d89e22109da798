"""Predictions as sums, from which every metric follows.

The sums of two sets of tests add up to the sums of their union. So resampling groups, or asking
what one group contributes, is a matrix product and never touches the predictions again.
"""

from dataclasses import replace

import numpy as np

from leafboard.core.metrics import CLASS_RATES, METRICS, Totals, ratio
from leafboard.score import metrics
from leafboard.score.outcome import Predictions
from leafboard_datasets import Floats, Ints

# What is summed for each class.
_HITS, _ACTUAL, _CALLED, _LOSS, _POSITIVE, _POSITIVES, _NEGATIVE, _NEGATIVES = range(8)


def sums_by(made: Predictions, part: Ints | None = None) -> Floats:
    """Sums (parts, 8, classes), for each test's `part` from 0. By default all are one part."""
    part = np.zeros(len(made.true), dtype=int) if part is None else part
    parts, classes = int(part.max()) + 1, made.classes
    sums = np.full((parts, 8, classes), np.nan)

    def by_class(codes: Ints, weights: Floats | None = None) -> Floats:
        counts = np.bincount(part * classes + codes, weights, parts * classes)
        return counts.reshape(parts, classes).astype(float)

    sums[:, _HITS] = by_class(made.true, (made.true == made.predicted).astype(float))
    sums[:, _ACTUAL], sums[:, _CALLED] = by_class(made.true), by_class(made.predicted)
    if made.scores is None:
        return sums
    if made.probabilities:
        sums[:, _LOSS] = by_class(made.true, metrics.log_losses(made.true, made.scores))
    for code in range(classes):
        positive = made.true == code
        placement, weight = metrics.placements(positive, made.scores[:, code], made.trial)
        up, down = weight * positive, weight * ~positive
        # The negatives are centred: they add nothing to the whole, only to its uncertainty.
        centred = placement - up @ placement / (up.sum() or 1)
        for row, terms in enumerate((up * placement, up, down * centred, down), start=_POSITIVE):
            sums[:, row, code] = np.bincount(part, terms, parts)
    return sums


def guessing(made: Predictions, part: Ints, commonest: bool) -> Floats:
    """The sums, for the same tests, of the best that can be done without looking at a sample.

    For CCR that is always to answer the `commonest` class. For the other metrics it is to answer
    each class as often as it occurs.
    """
    shares = np.bincount(made.true, minlength=made.classes) / len(made.true)
    scores = np.broadcast_to(shares, (len(made.true), made.classes))
    always = np.full_like(made.true, shares.argmax())
    sums = sums_by(replace(made, predicted=always, scores=scores, probabilities=True), part)
    if not commonest:
        sums[:, _HITS] = sums[:, _ACTUAL] * shares
        sums[:, _CALLED] = tests_in(sums)[:, None] * shares
    return sums


def tests_in(sums: Floats) -> Floats:
    """How many tests the sums (..., 8, classes) hold."""
    tests: Floats = sums[..., _ACTUAL, :].sum(axis=-1)
    return tests


def hits_in(sums: Floats) -> Floats:
    """How many of those tests were right."""
    hits: Floats = sums[..., _HITS, :].sum(axis=-1)
    return hits


def class_values(sums: Floats) -> dict[str, Floats]:
    """Each class against the rest, from sums (..., 8, classes): arrays (..., classes)."""
    totals = _totals(sums)
    right = totals.hits + totals.negatives - totals.false_alarms
    rates = {name: METRICS[name].formula(totals) for name in CLASS_RATES}
    return rates | {"accuracy": ratio(right, totals.tests[..., None])}


def values(sums: Floats) -> dict[str, Floats]:
    """Every metric from sums (..., 8, classes): arrays (...)."""
    totals = _totals(sums)
    return {name: metric.overall(totals) for name, metric in METRICS.items()}


def score_of(sums: Floats, metric: str) -> Floats:
    """Just one of those."""
    return METRICS[metric].overall(_totals(sums))


def extremes(classes: int) -> Floats:
    """Sums (2, 8, classes) of tests that are all wrong, and all right. Log-loss has no worst."""
    sums = np.ones((2, 8, classes))
    sums[0, [_HITS, _POSITIVE]] = sums[:, _NEGATIVE] = 0
    sums[:, _LOSS] = np.nan
    return sums


def _totals(sums: Floats) -> Totals:
    positives = ratio(sums[..., _POSITIVE, :], sums[..., _POSITIVES, :])
    negatives = ratio(sums[..., _NEGATIVE, :], sums[..., _NEGATIVES, :])
    hits, actual, called, loss = (sums[..., row, :] for row in (_HITS, _ACTUAL, _CALLED, _LOSS))
    return Totals(hits, actual, called, loss, np.clip(positives + negatives.round(12), 0, 1))
