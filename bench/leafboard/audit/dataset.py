"""The audit of one dataset, as JSON values. Samples go by their numbers in the source."""

from typing import Any

import numpy as np
import pandas as pd

from leafboard.audit.copies import Copies
from leafboard.audit.identical import units
from leafboard_classifiers.arrays import Ints, Labels
from leafboard_datasets import Dataset


def audit(dataset: Dataset, copies: Copies, split: Labels | None) -> dict[str, Any]:
    """Look for leaks, given the dataset's copies, and the given split if it is in use."""
    sides = {
        "labels_differ": dataset.labels,
        "groups_differ": dataset.groups,
        "crosses_split": split,
    }

    def described(rows: Ints) -> dict[str, Any]:
        differ = {name: v is not None and len(set(v[rows])) > 1 for name, v in sides.items()}
        files = {} if dataset.photos is None else {"files": [p.name for p in dataset.photos[rows]]}
        return {"samples": dataset.samples[rows].tolist(), **files, **differ}

    found: dict[str, Any] = {
        "identical": [described(rows) for rows in _sets(copies.identical)],
        "flipped": [
            described(rows) for rows in _sets(copies.first) if len(set(copies.identical[rows])) > 1
        ],
        "near_copies": [described(rows) for rows in copies.near],
        "near_copy_share": len(np.unique(copies.near)) / len(dataset.X),
        "groups_cut_by_split": [],
        "ridge_ccr": None,
    }
    if dataset.groups is not None and split is not None:
        parts = pd.Series(split).groupby(dataset.groups).nunique()
        found["groups_cut_by_split"] = parts.index[parts > 1].tolist()
    if dataset.groups is not None and dataset.labels is not None and dataset.photos is None:
        from leafboard.audit.flattery import flattery  # Imports scikit-learn, which is slow.

        y = np.unique(dataset.labels, return_inverse=True)[1]
        found["ridge_ccr"] = flattery(dataset.X, y, units(copies.first, dataset.groups))
    return found


def _sets(firsts: Ints) -> list[Ints]:
    """The rows that share a first row, for each that is shared."""
    repeated = np.flatnonzero(np.bincount(firsts)[firsts] > 1)
    return [repeated[at] for at in pd.Series(repeated).groupby(firsts[repeated]).indices.values()]
