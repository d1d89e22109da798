"""Scoring with classes merged. The models are not trained again."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from leafboard.errors import StudyError
from leafboard.store.record import Record
from leafboard.store.run import Run
from leafboard_classifiers.arrays import Ints
from leafboard_classifiers.errors import did_you_mean


def merged_names(
    dataset: str, classes: Sequence[str], merge: Mapping[str, Sequence[str]]
) -> list[str]:
    """What each class is scored as. `merge` maps a new name to its members."""
    members = [member for names in merge.values() for member in names]
    for member in members:
        if member not in classes:
            raise StudyError(
                f'--merge: {dataset} has no class "{member}".{did_you_mean(member, classes)}'
            )
        if members.count(member) > 1:
            raise StudyError(f'--merge names "{member}" twice.')
    new_name = {member: name for name, names in merge.items() for member in names}
    names = [new_name.get(name, name) for name in classes]
    if len(set(names)) < 2:
        raise StudyError(f"--merge would leave {dataset} with only one class.")
    return names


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
    scores, combine = record.scores, np.sum if record.probabilities else np.max
    if scores is not None:
        scores = np.column_stack([combine(scores[:, code == c], axis=1) for c in np.unique(code)])
    return replace(record, predicted=code[record.predicted], scores=scores)
