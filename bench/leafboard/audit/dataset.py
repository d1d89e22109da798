"""The audit of one dataset, as JSON values. Samples go by their numbers in the source."""

from typing import Any

import numpy as np
import pandas as pd

from leafboard.audit.precautions import RUNS, Precautions
from leafboard.audit.ruined_scans import FAULTS
from leafboard_datasets import Ints, Labels


def audited(care: Precautions) -> dict[str, Any]:
    """The dataset's summary, with the groups that its splits keep whole, and its audit."""
    return care.dataset.summary() | {
        "groups": None if care.groups is None else len(np.unique(care.groups)),
        "grouped_by": RUNS if care.by_runs else care.dataset.grouping.title,
        "audit": _copies(care) | _scans(care) | _units(care),
    }


def _copies(care: Precautions) -> dict[str, Any]:
    dataset, copies = care.dataset, care.copies
    sides = {
        "labels_differ": dataset.labels,
        "groups_differ": care.groups,
        "crosses_split": care.split,
    }

    def described(rows: Ints) -> dict[str, Any]:
        differ = {name: v is not None and len(set(v[rows])) > 1 for name, v in sides.items()}
        files = {} if dataset.photos is None else {"files": [p.name for p in dataset.photos[rows]]}
        return {"samples": dataset.samples[rows].tolist(), **files, **differ}

    return {
        "identical": [described(rows) for rows in _sets(copies.identical)],
        "flipped": [
            described(rows) for rows in _sets(copies.first) if len(set(copies.identical[rows])) > 1
        ],
        "near_copies": [described(rows) for rows in copies.near],
        "near_copy_share": len(np.unique(copies.near)) / len(dataset.X),
        "near_copies_together": care.near_copies_together,
    }


def _scans(care: Precautions) -> dict[str, Any]:
    dataset = care.dataset
    scans = [
        {
            "sample": int(dataset.samples[row]),
            "place": dataset.place(int(row)),
            "fault": FAULTS[fault],
        }
        for row, fault in zip(
            np.flatnonzero(care.faults), care.faults[care.faults > 0], strict=True
        )
    ]
    return {"ruined_scans": scans, "screened": care.screens}


def _units(care: Precautions) -> dict[str, Any]:
    dataset, cut = care.dataset, []
    if care.groups is not None and care.split is not None:
        parts = pd.Series(care.split).groupby(care.groups).nunique()
        cut = parts.index[parts > 1].tolist()
    return {
        "groups_cut_by_split": cut,
        "classes_of_one_unit": [] if care.by_runs else list(dataset.grouping.single),
        "ridge_ccr": _shuffled(care),
        "outer_unit": _outer_unit(care),
    }


def _shuffled(care: Precautions) -> dict[str, float] | None:
    if care.groups is None or care.dataset.labels is None or care.dataset.photos is not None:
        return None
    from leafboard.audit.leakage import shuffled_score  # Imports scikit-learn, which is slow.

    return shuffled_score(*_sound(care, care.dataset.labels, care.units))


def _outer_unit(care: Precautions) -> dict[str, Any] | None:
    """A unit that the splits cut through, where that is seen to raise a score.

    Photographs have no features yet to measure that on, so a unit with a name is enough.
    """
    dataset = care.dataset
    title, outer = dataset.grouping.outer_title, dataset.grouping.outer
    if outer is None and dataset.photos is None and not care.by_runs:
        title, outer = RUNS, care.runs if care.split is None or care.split_cuts_runs else None
    if outer is None or dataset.labels is None:
        return None
    if care.split is not None and pd.Series(care.split).groupby(outer).nunique().max() == 1:
        return None
    found = {"unit": title or "the groups", "count": len(np.unique(outer))}
    if dataset.photos is not None:
        return found
    from leafboard.audit.leakage import leak

    scores = leak(*_sound(care, dataset.labels, outer, care.units))
    return scores and found | scores


def _sound(care: Precautions, *columns: Labels) -> tuple[Any, ...]:
    """The values, and each column as codes, without the ruined scans."""
    rows = care.faults == 0 if care.faults.any() else slice(None)
    codes = (np.unique(column[rows], return_inverse=True)[1] for column in columns)
    return care.dataset.X[rows], *codes


def _sets(firsts: Ints) -> list[Ints]:
    """The rows that share a first row, for each that is shared."""
    repeated = np.flatnonzero(np.bincount(firsts)[firsts] > 1)
    return [repeated[at] for at in pd.Series(repeated).groupby(firsts[repeated]).indices.values()]
