"""Read the values of the features, under one rule for empty cells."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.columns.features import Features
from leafboard_datasets.core.arrays import Floats, Mask
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, listed, quoted

_MOST_INTERPOLATED = 0.1


def read_values(
    table: Table, features: Features, kept: Mask
) -> tuple[NDArray[np.float64], Features, Mask, list[str]]:
    """Finite values for the `kept` rows; the features and rows that remain; and notes."""
    X = table.numbers(features.columns, kept)
    notes: list[str] = []
    # Any empty or infinite cell shows in its band's range, so clean data is read only twice.
    low, high = X.min(axis=0), X.max(axis=0)
    if not np.isfinite(np.r_[low, high]).all():
        check_readable(table, features, kept, np.isinf(X))
        features, kept, notes = _without_sparse(table, features, kept, np.isnan(X))
        del X  # Reading again needs less memory than indexing a copy out of it.
        X = table.numbers(features.columns, kept)
        notes += [] if features.axis is None else _interpolate(X, features.axis)
        low, high = X.min(axis=0), X.max(axis=0)
    dead = _titles(table, features, low == high)
    if dead and len(X) > 1:
        notes.append(f"Kept {counted(len(dead), 'constant band')}: {listed(dead, most=4)}.")
    return X, features, kept, notes


def fill_rows(X: Floats, axis: Floats | None) -> Mask:
    """Fill, in place, the rows that lack few enough values. Returns those that lack more.

    Unlike `read_values`, it judges each row alone, and leaves no band out.
    """
    empty = np.isnan(X).sum(axis=1)
    sparse = empty > (0 if axis is None else int(_MOST_INTERPOLATED * len(axis)))
    filled = (empty > 0) & ~sparse
    if axis is not None and filled.any():
        rows = X[filled]
        _interpolate(rows, axis)
        X[filled] = rows
    return np.asarray(sparse)


def left_out(table: Table, rows: Sequence[int], reason: str) -> list[str]:
    """The note for rows that were left out, if there are any."""
    places = listed([table.row_name(row) for row in rows], most=4)
    return [f"Left out {counted(len(rows), 'sample')} {reason}: {places}."] if rows else []


def check_readable(table: Table, features: Features, kept: Mask, unreadable: Mask) -> None:
    """Refuse the first `unreadable` cell, of those in the `kept` rows and the features."""
    if not unreadable.any():
        return
    i, j = divmod(int(unreadable.argmax()), len(features.columns))
    row, column = int(np.flatnonzero(kept)[i]), features.columns[j]
    cell, others = str(table.text(column)[row]), int(unreadable.sum()) - 1
    raise DataError(
        f"{table.source}, {table.row_name(row)}, {table.column_name(column)}: {quoted(cell)} is "
        f"not a finite number{f' (and {others:,} more cells like it)' if others else ''}. Empty "
        f"the cell, or write it like -1234{table.decimal}5, with no thousands separator."
    )


def _without_sparse(
    table: Table, features: Features, kept: Mask, empty: Mask
) -> tuple[Features, Mask, list[str]]:
    """Leave out the bands that most spectra lack, then the rows that lack too many of the rest."""
    measured = ~empty.all(axis=1)
    full = 2 * empty[measured].sum(axis=0) <= measured.sum()
    allowed = 0 if features.axis is None else int(_MOST_INTERPOLATED * full.sum())
    sparse = empty[:, full].sum(axis=1) > allowed
    if sparse.all() or not full.any():
        raise DataError(
            f"{table.source} has too many empty cells in every row. Fill them, or choose the "
            "measured range with --bands FIRST:LAST."
        )
    notes = []
    if lost := _titles(table, features, ~full):
        notes.append(f"Left out {counted(len(lost), 'mostly empty band')}: {listed(lost, most=4)}.")
    rows = np.flatnonzero(kept)[sparse]
    kept = kept.copy()
    kept[rows] = False
    axis = None if features.axis is None else features.axis[full]
    features = Features(list(compress(features.columns, full)), axis)
    return features, kept, notes + left_out(table, rows.tolist(), "with too many empty cells")


def _interpolate(X: Floats, axis: Floats) -> list[str]:
    """Fill each spectrum from its own bands: values from other rows would leak across folds."""
    empty = np.isnan(X)
    rows = np.flatnonzero(empty.any(axis=1))
    for i in rows:
        X[i, empty[i]] = np.interp(axis[empty[i]], axis[~empty[i]], X[i, ~empty[i]])
    cells, samples = counted(int(empty.sum()), "empty cell"), counted(len(rows), "sample")
    return [f"Filled {cells} in {samples} from the neighbouring bands."] if len(rows) else []


def _titles(table: Table, features: Features, chosen: Mask) -> list[str]:
    return [table.title(j) for j in compress(features.columns, chosen)]
