"""Named features that are no measurements: they count rows, identify them or copy the label."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard_datasets.columns.features import Features
from leafboard_datasets.columns.roles import Role
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import quoted

_FEWEST_ROWS = 10
_MOST_MISTYPED = 0.02
# The years 2000 to 2050, as a spreadsheet counts days and as a computer counts seconds.
_TIMES = ((36_526, 54_789), (9.4e8, 2.6e9))


def without_identifiers(
    table: Table, features: Features, label: Role | None
) -> tuple[Features, list[str]]:
    """The features that are measurements, and a note for each of the others."""
    rows = np.ones(len(table.rows), dtype=bool) if label is None else label.values != ""
    y = None if label is None else pd.factorize(label.values[rows])[0]
    values = table.numbers(features.columns, rows).T
    faults = {j: _fault(column, y) for j, column in zip(features.columns, values, strict=True)}
    notes = [f"{quoted(table.title(j))} is no feature: it {f}." for j, f in faults.items() if f]
    if all(faults.values()):
        raise DataError(
            f"{table.source} has no measurements. {' '.join(notes)} To use such columns all the "
            "same, name the first and the last with --bands FIRST:LAST."
        )
    return Features([j for j, fault in faults.items() if not fault]), notes


def _fault(values: NDArray[np.float64], y: NDArray[np.intp] | None) -> str | None:
    filled = np.isfinite(values)
    values, y = values[filled], None if y is None else y[filled]
    if len(values) < _FEWEST_ROWS:
        return None
    distinct, codes, sizes = np.unique(values, return_inverse=True, return_counts=True)
    steps, whole = np.diff(values), not (distinct % 1).any()
    if y is not None and _follows(codes, y):
        return "repeats the label"
    step = np.median(steps)
    if step and np.isclose(steps, step, rtol=1e-3, atol=0).mean() >= 0.8:
        return "counts the rows"
    in_order = (steps >= 0).all() or (steps <= 0).all()
    if (
        in_order
        and len(distinct) > 1
        and any(a < distinct[0] < distinct[-1] < b for a, b in _TIMES)
    ):
        return "is the time of measuring"
    if not whole:
        return None
    if len(distinct) == len(values):
        # Measured whole numbers that lie so close would hardly ever all differ.
        crowded = len(values) ** 2 / (2 * np.ptp(distinct)) > 7
        if in_order or crowded or np.mean(np.diff(distinct) == 1) >= 0.75:
            return "numbers the rows"
    if in_order and len(distinct) >= _FEWEST_ROWS and np.abs(steps).max() == 1:
        return "numbers the specimens"
    # Each value belongs to one class.
    pure = y is not None and len(np.unique(codes * (y.max() + 1) + y)) == len(distinct)
    # A measured count would neither come in runs nor take each value equally often.
    regular = np.count_nonzero(steps) + 1 == len(distinct) or not np.ptp(sizes)
    if y is not None and pure and regular and 2 * (y.max() + 1) <= len(distinct) <= len(values) / 2:
        return "numbers the specimens"
    return None


def _follows(codes: NDArray[np.intp], y: NDArray[np.intp]) -> bool:
    """Whether each class has one value, but for a few rows, and not all the same one."""
    counts = [np.bincount(codes[y == code]) for code in np.unique(y)]
    strays = len(y) - sum(each.max() for each in counts)
    return bool(strays <= _MOST_MISTYPED * len(y)) and len({each.argmax() for each in counts}) > 1
