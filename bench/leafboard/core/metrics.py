"""The metrics, each declared once. Tables, intervals, tests, figures and the gate follow.

A value that does not exist is NaN.
"""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple

import numpy as np

from leafboard_datasets import Floats, Numbers


def ratio(part: Numbers, whole: Numbers) -> Floats:
    """`part / whole`, and NaN where the whole is 0."""
    quotient: Floats = np.divide(part, np.where(whole == 0, np.nan, whole))
    return quotient


def mean_of_defined(values: Floats, axis: int = -1) -> Floats:
    """The mean of the values that exist."""
    return ratio(np.nansum(values, axis=axis), np.sum(~np.isnan(values), axis=axis))


class Totals(NamedTuple):
    """What metrics are made of. Each has shape (..., classes).

    Attributes:
        hits: The tests of each class that were right.
        actual: The tests that were of it.
        called: The tests that were called it.
        loss: The summed log-loss of its tests.
        auc: Its area under the ROC curve.
    """

    hits: Floats
    actual: Floats
    called: Floats
    loss: Floats
    auc: Floats

    @property
    def tests(self) -> Floats:
        """How many there are in all, shape (...)."""
        return np.asarray(self.actual.sum(axis=-1))

    @property
    def negatives(self) -> Floats:
        """The tests of the other classes."""
        return self.tests[..., None] - self.actual

    @property
    def false_alarms(self) -> Floats:
        """Those of them that were called this one."""
        return self.called - self.hits


class Metric(NamedTuple):
    """One metric.

    Attributes:
        name: As it is written within a sentence.
        formula: Its values (...), or with `of_class` those of each class (..., classes).
        of_class: Whether it sets a class against the rest. Overall it is then their macro mean.
        heading: For one that the terminal's leaderboard always shows.
        is_rate: Whether it is shown in percent.
    """

    name: str
    formula: Callable[[Totals], Floats]
    of_class: bool = False
    heading: str = ""
    is_rate: bool = True
    lower_is_better: bool = False

    def overall(self, totals: Totals) -> Floats:
        """Its values for all the classes together, shape (...)."""
        return mean_of_defined(self.formula(totals)) if self.of_class else self.formula(totals)


def _ccr(totals: Totals) -> Floats:
    return ratio(totals.hits.sum(axis=-1), totals.tests)


def _agreement(totals: Totals, correlation: bool) -> Floats:
    """Cohen's kappa, or Matthews's correlation."""
    actual, called = (ratio(n, totals.tests[..., None]) for n in (totals.actual, totals.called))
    chance = np.sum(actual * called, axis=-1)
    spread = (1 - np.sum(actual**2, axis=-1)) * (1 - np.sum(called**2, axis=-1))
    return ratio(
        _ccr(totals) - chance, np.sqrt(np.maximum(spread, 0)) if correlation else 1 - chance
    )


METRICS = {
    "ccr": Metric("CCR", _ccr, heading="CCR"),
    "recall": Metric("recall", lambda t: ratio(t.hits, t.actual), True, "recall"),
    "specificity": Metric(
        "specificity", lambda t: ratio(t.negatives - t.false_alarms, t.negatives), True, "spec."
    ),
    "fp_rate": Metric(
        "FP-rate", lambda t: ratio(t.false_alarms, t.negatives), True, "FP", lower_is_better=True
    ),
    "precision": Metric("precision", lambda t: ratio(t.hits, t.called), True),
    "f_score": Metric("F-score", lambda t: ratio(2 * t.hits, t.actual + t.called), True, "F"),
    "auc": Metric("AUC", lambda t: t.auc, True, "AUC"),
    "balanced_accuracy": Metric(
        "balanced accuracy", lambda t: mean_of_defined(ratio(t.hits, t.actual))
    ),
    "kappa": Metric("kappa", lambda t: _agreement(t, correlation=False), is_rate=False),
    "mcc": Metric("MCC", lambda t: _agreement(t, correlation=True), is_rate=False),
    "log_loss": Metric(
        "log-loss", lambda t: ratio(t.loss.sum(-1), t.tests), is_rate=False, lower_is_better=True
    ),
}

_TITLES = {key: metric.name[0].upper() + metric.name[1:] for key, metric in METRICS.items()}
CLASS_RATES = {key: _TITLES[key] for key, metric in METRICS.items() if metric.of_class}
METRIC_NAMES = _TITLES | {key: f"Macro {METRICS[key].name}" for key in CLASS_RATES}
NOT_RATES = tuple(key for key, metric in METRICS.items() if not metric.is_rate)
LOWER_IS_BETTER = tuple(key for key, metric in METRICS.items() if metric.lower_is_better)
MetricName: Any = Literal[*METRICS]
