"""One leaderboard row's trials, gathered: a candidate's predictions on a dataset."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd

from leafboard.core.record import Record, Status
from leafboard.core.run import Run, Truth
from leafboard.score.metrics import confusion_matrix
from leafboard_datasets import Floats, Ints

_NOT_RUN = Record("failed", ["the run stopped before this trial"])


@dataclass(frozen=True, eq=False)
class Predictions:
    """One entry for each test of a sample. All but `scores` have shape (tests,).

    Attributes:
        rows: The sample, as a row of the dataset.
        trial: Which of the trials made the prediction, from 0.
        scores: Shape (tests, classes), unless some trial had none.
    """

    classes: int
    rows: Ints
    trial: Ints
    true: Ints
    predicted: Ints
    scores: Floats | None
    probabilities: bool

    @classmethod
    def of(cls, truth: Truth, records: dict[tuple[int, int], Record]) -> Predictions:
        """The predictions of finished trials, keyed by (repeat, fold)."""
        tests = [truth.tests[fold] for fold in records]
        rows = np.concatenate(tests)
        predicted = [r.predicted for r in records.values() if r.predicted is not None]
        scores = [r.scores for r in records.values() if r.scores is not None]
        return cls(
            classes=len(truth.classes),
            rows=rows,
            trial=np.repeat(np.arange(len(tests)), [len(test) for test in tests]),
            true=truth.y[rows],
            predicted=np.concatenate(predicted),
            scores=np.concatenate(scores) if len(scores) == len(records) else None,
            probabilities=all(record.probabilities for record in records.values()),
        )

    @cached_property
    def confusion(self) -> Ints:
        """Counts pooled over the trials."""
        return confusion_matrix(self.true, self.predicted, self.classes)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A row of `run.json`, with its dataset and the record of each (repeat, fold)."""

    row: dict[str, Any]
    truth: Truth
    records: dict[tuple[int, int], Record]

    @property
    def name(self) -> str:
        """The candidate's name."""
        return str(self.row["candidate"])

    @cached_property
    def status(self) -> Status:
        """Ok only when every trial is."""
        statuses = {record.status for record in self.records.values()} or {"skipped"}
        worst_first: tuple[Status, ...] = ("timeout", "failed", "skipped", "ok")
        return next(status for status in worst_first if status in statuses)

    @cached_property
    def predictions(self) -> Predictions:
        """Every prediction. Only an ok outcome has them."""
        return Predictions.of(self.truth, self.records)

    @property
    def never_predicted(self) -> list[str]:
        """The tested classes that an ok outcome gave to no sample."""
        counts = self.predictions.confusion
        missed = (counts.sum(axis=0) == 0) & (counts.sum(axis=1) > 0)
        return list(compress(self.truth.classes, missed))

    @property
    def chosen(self) -> str:
        """What tuning most often chose for the chain, and for each setting."""
        made = [record.diagnostics.get("tuning") for record in self.records.values()]
        usual = pd.DataFrame([each for each in made if isinstance(each, dict)]).astype(str).mode()
        parts = (f"{name}={values[0]}" for name, values in usual.items())
        return "; ".join(part.removeprefix("preprocess=") for part in parts)

    @property
    def notes(self) -> list[str]:
        """Why it is not ok, or else what its trials said; with a count where not all did."""
        said = [n for r in self.records.values() if r.status == self.status for n in r.notes]
        trials = len(self.records)
        notes = [
            note
            if said.count(note) == trials
            else f"{note} ({said.count(note)} of {trials} trials)"
            for note in dict.fromkeys(said)
        ]
        return [self.row["skipped"]] if self.row["skipped"] else notes


def outcomes(run: Run, truth: Truth) -> list[Outcome]:
    """Each candidate's outcome on one dataset."""
    found = []
    for row in run.manifest["rows"]:
        if row["dataset"] == truth.name:
            records = [run.records.get(key, _NOT_RUN) for key in row["trials"]]
            found.append(Outcome(row, truth, dict(zip(truth.tests, records, strict=False))))
    return found
