"""Runs of consecutive samples, which stand in for the plants of data that names none."""

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.arrays import Floats, Ints
from leafboard_datasets.core.dataset import Dataset
from leafboard_datasets.core.likeness import Likeness

_LEAST_LIKENESS = 0.05
# The most of any class that a run may hold. Where classes alternate, a run holds all of them.
_OF_MIXED_RUN, _OF_PURE_RUN = 0.075, 0.15
_SAME_SPECIMEN = 0.5


def consecutive_runs(dataset: Dataset) -> NDArray[np.str_] | None:
    """Each sample's run, if neighbours are more alike than chance and the groups explain."""
    if dataset.labels is None or (dataset.groups is not None and not dataset.grouping.doubtful):
        return None
    y = np.unique(dataset.labels, return_inverse=True)[1]
    likeness = Likeness(dataset.values, y)
    first, second = neighbours(y)
    least = _LEAST_LIKENESS
    if dataset.groups is not None:
        group = np.unique(dataset.groups, return_inverse=True)[1]
        apart = group[first] != group[second]
        first, second, least = first[apart], second[apart], max(least, likeness.within(group))
    if not len(first) or likeness.of_pairs(first, second) <= least:
        return None
    starts = _starts(likeness.scores, y)
    return np.repeat([f"run {n + 1}" for n in range(len(starts))], np.diff([*starts, len(y)]))


def neighbours(y: Ints) -> tuple[Ints, Ints]:
    """Rows, and for each the next row of its class."""
    order = np.argsort(y, kind="stable")
    same = np.diff(y[order]) == 0
    return order[:-1][same], order[1:][same]


def _starts(scores: Floats, y: Ints) -> list[int]:
    """The first row of each run. Runs are halved where their samples change most."""
    totals = np.bincount(y)
    starts, waiting = [], [(0, len(y))]
    while waiting:
        start, end = waiting.pop()
        counts = np.bincount(y[start:end], minlength=len(totals))
        share = np.max(counts / totals, where=counts > 1, initial=0)
        changes = np.diff(y[start:end]) != 0
        cut = 0
        if changes.any() and share > _OF_MIXED_RUN:
            cut = _largest_jump(scores[start:end], changes)
        elif not changes.any() and share > _OF_PURE_RUN:
            cut = _largest_jump(scores[start:end], ~changes)
            if share < 1 and _one_specimen(*np.split(scores[start:end], [cut])):
                cut = 0
        if cut:
            waiting += [(start + cut, end), (start, start + cut)]
        else:
            starts.append(start)
    return starts


def _largest_jump(scores: Floats, allowed: NDArray[np.bool_]) -> int:
    """The cut, of those `allowed` (rows - 1,), whose two sides differ most; if it can, mid-run."""
    rows, before = len(scores), np.arange(1, len(scores))
    sums = np.cumsum(scores - scores.mean(axis=0), axis=0)[:-1]
    gains = np.sum(sums**2, axis=1) / (before * (rows - before))
    central = allowed & (np.minimum(before, rows - before) >= rows // 5)
    # The best central cut may only be on the way to a better one nearer an end, within a plant.
    around = np.pad(np.where(allowed, gains, 0), 1)
    peaks = central & (gains >= np.maximum(around[:-2], around[2:]))
    choice = next(cuts for cuts in (peaks, central, allowed) if cuts.any())
    return 1 + int(np.where(choice, gains, -1).argmax())


def _one_specimen(before: Floats, after: Floats) -> bool:
    """Whether both sides depart from their class in much the same direction."""
    one, other = before.mean(axis=0), after.mean(axis=0)
    return bool(one @ other > _SAME_SPECIMEN * np.linalg.norm(one) * np.linalg.norm(other))
