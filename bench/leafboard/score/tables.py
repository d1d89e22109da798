"""The tables of detail behind a dataset's leaderboard."""

import json
from typing import Any

import numpy as np
import pandas as pd

from leafboard.core.metrics import CLASS_RATES, METRICS
from leafboard.score.leaderboard import TIMINGS
from leafboard.score.outcome import Outcome, Predictions
from leafboard.score.standings import Standings
from leafboard.score.sums import class_values, sums_by, values

_ROW = ["dataset", "candidate"]


def per_class(standings: Standings) -> pd.DataFrame:
    """Each class against the rest. Support counts a sample once, however often it was tested."""
    truth, parts = standings.truth, []
    for name, outcome in standings.ok.items():
        made = outcome.predictions
        support = np.bincount(truth.y[np.unique(made.rows)], minlength=made.classes)
        rates = class_values(standings.sums[name].sum(axis=0))
        parts.append({**_row(outcome), "class": truth.classes, "support": support, **rates})
    names = list(dict.fromkeys(["class", "support", "recall", "accuracy", *CLASS_RATES]))
    return _stacked(parts, names)[[*_ROW, *names]]


def folds(standings: Standings) -> pd.DataFrame:
    """Each trial by itself."""
    truth, rows = standings.truth, []
    for outcome in standings.outcomes:
        for (repeat, fold), record in outcome.records.items():
            tested = len(truth.tests[repeat, fold])
            row = {**_row(outcome), **vars(record), "repeat": repeat, "fold": fold}
            row |= {"train": record.trained_on, "test": tested}
            if record.status == "ok":
                sums = sums_by(Predictions.of(truth, {(repeat, fold): record}))
                row |= {name: value[0] for name, value in values(sums).items()}
            rows.append({**row, "note": "; ".join(record.notes)})
    names = ["repeat", "fold", "status", "train", "test", *METRICS, *TIMINGS, "peak_mb"]
    table = pd.DataFrame(rows, columns=[*_ROW, *names, "parameters", "note"])
    return table.astype(
        {**dict.fromkeys([*TIMINGS, "peak_mb"], float), "train": "Int64", "parameters": "Int64"}
    )


def pairs(standings: Standings) -> pd.DataFrame:
    """Every pair of ranked candidates, the better first."""
    rows = [
        (standings.truth.name, *names, standings.metric, *map(float, found))
        for names, found in standings.pairs.items()
    ]
    figures = ["difference", "difference_low", "difference_high", "p_value"]
    return pd.DataFrame(rows, columns=[*_ROW, "other", "metric", *figures])


def diagnostics(standings: Standings) -> pd.DataFrame:
    """What each trial's classifier reported about its fit, as JSON."""
    rows = [
        (standings.truth.name, name, *fold, json.dumps(record.diagnostics))
        for name, outcome in standings.ok.items()
        for fold, record in outcome.records.items()
        if record.diagnostics
    ]
    return pd.DataFrame(rows, columns=[*_ROW, "repeat", "fold", "diagnostics"])


def confusion(standings: Standings) -> pd.DataFrame:
    """Counts for every pair of classes, pooled over folds and repeats."""
    true, predicted = np.meshgrid(*[standings.truth.classes] * 2, indexing="ij")
    cells = {"true": true.ravel(), "predicted": predicted.ravel()}
    parts = [
        {**_row(outcome), **cells, "count": outcome.predictions.confusion.ravel()}
        for outcome in standings.ok.values()
    ]
    return _stacked(parts, ["true", "predicted", "count"])


def predictions(standings: Standings) -> pd.DataFrame:
    """Every test of every sample, with a `score_<class>` column for each class."""
    truth, parts = standings.truth, []
    classes, trials = np.array(truth.classes), np.array(list(truth.tests))
    for outcome in standings.ok.values():
        made = outcome.predictions
        scores = np.full(made.classes, np.nan) if made.scores is None else made.scores.T
        parts.append(
            {
                **_row(outcome),
                "sample": truth.samples[made.rows],
                **({} if truth.files is None else {"file": truth.files[made.rows]}),
                "group": None if truth.groups is None else truth.groups[made.rows],
                "repeat": trials[made.trial, 0],
                "fold": trials[made.trial, 1],
                "true": classes[made.true],
                "predicted": classes[made.predicted],
                **{f"score_{name}": column for name, column in zip(classes, scores, strict=True)},
            }
        )
    return _stacked(parts, ["sample", "group", "repeat", "fold", "true", "predicted"])


def _row(outcome: Outcome) -> dict[str, str]:
    return {"dataset": outcome.truth.name, "candidate": outcome.name}


def _stacked(parts: list[dict[str, Any]], names: list[str]) -> pd.DataFrame:
    if not parts:
        return pd.DataFrame(columns=[*_ROW, *names])
    return pd.concat([pd.DataFrame(part) for part in parts], ignore_index=True)
