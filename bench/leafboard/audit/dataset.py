"""The audit of one dataset, as JSON values. Samples go by their numbers in the source."""

from typing import Any

import numpy as np
import pandas as pd

from leafboard.audit.flattery import flattery
from leafboard.audit.identical import units
from leafboard.audit.near import near_copies
from leafboard_classifiers.arrays import Ints, Labels
from leafboard_datasets import Dataset


def audit(dataset: Dataset, copies: Ints, split: Labels | None) -> dict[str, Any]:
    """Look for leaks, given each row's first copy, and the given split if it is in use."""
    distinct = np.flatnonzero(copies == np.arange(len(copies)))
    X = dataset.X if len(distinct) == len(copies) else dataset.X[distinct]
    pairs = distinct[near_copies(X, spectra=dataset.axis is not None)]
    repeated = np.flatnonzero(np.bincount(copies)[copies] > 1)
    sets = [repeated[at] for at in pd.Series(repeated).groupby(copies[repeated]).indices.values()]

    sides = {
        "labels_differ": dataset.labels,
        "groups_differ": dataset.groups,
        "crosses_split": split,
    }

    def described(rows: Ints) -> dict[str, Any]:
        differ = {name: v is not None and len(set(v[rows])) > 1 for name, v in sides.items()}
        return {"samples": dataset.samples[rows].tolist(), **differ}

    found: dict[str, Any] = {
        "identical": [described(rows) for rows in sets],
        "near_copies": [described(rows) for rows in pairs],
        "near_copy_share": len(np.unique(pairs)) / len(copies),
        "groups_cut_by_split": [],
        "ridge_ccr": None,
    }
    if dataset.groups is not None and split is not None:
        parts = pd.Series(split).groupby(dataset.groups).nunique()
        found["groups_cut_by_split"] = parts.index[parts > 1].tolist()
    if dataset.groups is not None and dataset.labels is not None:
        y = np.unique(dataset.labels, return_inverse=True)[1]
        found["ridge_ccr"] = flattery(dataset.X, y, units(copies, dataset.groups))
    return found
