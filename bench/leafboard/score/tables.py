"""The tables that a run exports, built from its outcomes."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from leafboard.score import metrics
from leafboard.score.outcome import Outcome, Predictions
from leafboard_classifiers.arrays import Floats

HEADLINE = ("ccr", *metrics.MACRO, "auc")
TIMINGS = ("fit_s", "compile_s", "predict_s")
_ROW = ["dataset", "candidate"]


def leaderboard(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """One dataset's candidates, best first. Timings and parameters are means over the trials."""
    identity = [
        "dataset",
        "rank",
        "candidate",
        "model",
        "family",
        "preprocess",
        "settings",
        "status",
    ]
    columns = [*identity, *HEADLINE, *TIMINGS, "parameters", "note"]
    table = pd.DataFrame([_leaderboard_row(outcome) for outcome in outcomes], columns=columns)
    table = table.astype(dict.fromkeys([*HEADLINE, *TIMINGS, "parameters"], float))
    table["rank"] = table["ccr"].rank(method="min", ascending=False).astype("Int64")
    table["parameters"] = table["parameters"].round().astype("Int64")
    return table.sort_values(["rank", "candidate"], ignore_index=True)


def per_class(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Each class against the rest. Support counts a sample once, however often it was tested."""
    names = ["class", "support", "recall", "accuracy", *metrics.MACRO[1:], "auc"]
    parts = []
    for outcome in _ok(outcomes):
        made, truth = outcome.predictions, outcome.truth
        support = np.bincount(truth.y[np.unique(made.rows)], minlength=made.classes)
        rates = {**metrics.class_rates(made.confusion), "auc": _class_auc(made)}
        parts.append({**_row(outcome), "class": truth.classes, "support": support, **rates})
    return _stacked(parts, names)


def folds(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Each trial by itself."""
    rows = []
    for outcome in outcomes:
        for (repeat, fold), record in outcome.records.items():
            tested = len(outcome.truth.tests[repeat, fold])
            row = {**_row(outcome), **vars(record), "repeat": repeat, "fold": fold}
            row |= {"train": len(outcome.truth.y) - tested, "test": tested}
            if record.status == "ok":
                row |= _headline(Predictions.of(outcome.truth, {(repeat, fold): record}))
            rows.append({**row, "note": "; ".join(record.notes)})
    names = ["repeat", "fold", "status", "train", "test", *HEADLINE, *TIMINGS, "peak_mb"]
    table = pd.DataFrame(rows, columns=[*_ROW, *names, "parameters", "note"])
    return table.astype({**dict.fromkeys([*TIMINGS, "peak_mb"], float), "parameters": "Int64"})


def confusion(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Counts for every pair of classes, pooled over folds and repeats."""
    parts = []
    for outcome in _ok(outcomes):
        true, predicted = np.meshgrid(*[outcome.truth.classes] * 2, indexing="ij")
        pairs = {"true": true.ravel(), "predicted": predicted.ravel()}
        parts.append({**_row(outcome), **pairs, "count": outcome.predictions.confusion.ravel()})
    return _stacked(parts, ["true", "predicted", "count"])


def predictions(outcomes: Sequence[Outcome]) -> pd.DataFrame:
    """Every test of every sample, with a `score_<class>` column for each class."""
    parts = []
    for outcome in _ok(outcomes):
        made, truth = outcome.predictions, outcome.truth
        classes, trials = np.array(truth.classes), np.array(list(outcome.records))
        scores = (
            np.full((len(made.rows), made.classes), np.nan) if made.scores is None else made.scores
        )
        parts.append(
            {
                **_row(outcome),
                "sample": truth.samples[made.rows],
                "group": None if truth.groups is None else truth.groups[made.rows],
                "repeat": trials[made.trial, 0],
                "fold": trials[made.trial, 1],
                "true": classes[made.true],
                "predicted": classes[made.predicted],
                **{f"score_{name}": column for name, column in zip(classes, scores.T, strict=True)},
            }
        )
    return _stacked(parts, ["sample", "group", "repeat", "fold", "true", "predicted"])


def _leaderboard_row(outcome: Outcome) -> dict[str, Any]:
    row = {**outcome.row, "status": outcome.status, "settings": json.dumps(outcome.row["settings"])}
    notes = outcome.notes
    if outcome.status == "ok":
        row |= _headline(outcome.predictions)
        for cost in (*TIMINGS, "parameters"):
            values = np.array([getattr(r, cost) for r in outcome.records.values()], dtype=float)
            row[cost] = float(metrics.mean_of_defined(values))
        notes += _silent_classes(outcome)
    return {**row, "note": "; ".join(notes)}


def _silent_classes(outcome: Outcome) -> list[str]:
    """Such a class has no precision, so the macro average leaves it out and looks better."""
    counts = outcome.predictions.confusion
    silent = np.array(outcome.truth.classes)[(counts.sum(axis=0) == 0) & (counts.sum(axis=1) > 0)]
    return [f"never predicts {', '.join(silent)}"] if len(silent) else []


def _headline(made: Predictions) -> dict[str, float]:
    values = {
        **metrics.overall_rates(made.confusion),
        "auc": metrics.mean_of_defined(_class_auc(made)),
    }
    return {name: float(value) for name, value in values.items()}


def _class_auc(made: Predictions) -> Floats:
    if made.scores is None:
        return np.full(made.classes, np.nan)
    return metrics.class_auc(made.true, made.scores, made.trial)


def _ok(outcomes: Sequence[Outcome]) -> list[Outcome]:
    return [outcome for outcome in outcomes if outcome.status == "ok"]


def _row(outcome: Outcome) -> dict[str, str]:
    return {"dataset": outcome.truth.name, "candidate": outcome.name}


def _stacked(parts: list[dict[str, Any]], names: list[str]) -> pd.DataFrame:
    if not parts:
        return pd.DataFrame(columns=[*_ROW, *names])
    return pd.concat([pd.DataFrame(part) for part in parts], ignore_index=True)
