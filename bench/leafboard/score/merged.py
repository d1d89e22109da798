"""Scoring with classes merged. The models are not trained again."""

from dataclasses import replace

import numpy as np

from leafboard.core.record import Record
from leafboard.core.run import Run
from leafboard.core.study import merged_names
from leafboard_datasets import Ints


def merged(run: Run) -> Run:
    """The run as its study's `merge` scores it."""
    if not (merge := run.manifest["study"]["merge"]):
        return run
    truths, records = {}, dict[str, Record]()
    for name, truth in run.truths.items():
        names = merged_names(name, truth.classes, merge)
        classes = list(dict.fromkeys(names))
        code = np.array([classes.index(new) for new in names])
        counts = dict(zip(classes, np.bincount(code[truth.y]).tolist(), strict=True))
        truths[name] = replace(truth, facts={**truth.facts, "classes": counts}, y=code[truth.y])
        keys = {
            key for row in run.manifest["rows"] if row["dataset"] == name for key in row["trials"]
        }
        records |= {key: _merged(run.records[key], code) for key in keys & run.records.keys()}
    return Run(run.manifest, truths, records)


def _merged(record: Record, code: Ints) -> Record:
    """Probabilities add up. Of decision values the largest stands for the class."""
    if record.predicted is None:
        return record
    combine = np.add if record.probabilities else np.maximum
    if (scores := record.scores) is not None:
        scores = np.column_stack([combine.reduce(scores[:, code == c], 1) for c in np.unique(code)])
    return replace(record, predicted=code[record.predicted], scores=scores)
