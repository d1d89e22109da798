"""Make a Table from a DataFrame or an array."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from leafboard_datasets.core.cells import decimal_mark, to_text
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.table import Table

_BLOCK_CELLS = 2_000_000


def from_frame(frame: pd.DataFrame, source: str = "The DataFrame") -> Table:
    """A DataFrame's columns, after the levels of its index that have a name of their own."""
    if frame.empty:
        raise DataError(f"{source} has shape {frame.shape}. It needs rows and columns.")
    check_size(source, frame.size)
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    headers = to_text(pd.Series([_innermost(name) for name in frame.columns], dtype=object))
    cells = pa.record_batch([_cells(column) for _, column in frame.items()], headers.tolist())
    typed = [
        cell for column in cells[:30] if column.type == pa.string() for cell in column.tolist()
    ]
    step = max(_BLOCK_CELLS // len(headers), 1)
    blocks = [cells.slice(start, step) for start in range(0, len(cells), step)]
    rows = np.arange(len(frame))
    return Table("data", source, headers.tolist(), blocks, rows, decimal_mark(typed))


def from_array(values: ArrayLike) -> Table:
    """An array of shape (samples, bands), with its columns named from 1."""
    X = _matrix(values)
    check_size("X", X.size)
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        raise DataError(
            f"X[{row}, {column}] is {X[row, column]}, and every value must be finite. "
            "Fill it, or leave out that row or band."
        )
    return from_spectra("X", pd.DataFrame(), X, np.arange(X.shape[1]) + 1)


def from_spectra(source: str, facts: pd.DataFrame, X: NDArray[Any], axis: NDArray[Any]) -> Table:
    """Spectra of shape (samples, len(axis)), after the columns of `facts` about each."""
    native = X.astype(X.dtype.newbyteorder("="), copy=False)
    if not np.isfinite(axis).all():
        raise DataError(f"{source} has a gap in its axis. Give every band a position.")
    bands = to_text(pd.Series(axis.astype(axis.dtype.newbyteorder("="))))
    spectra = pd.DataFrame(native, columns=bands, copy=False)
    table = from_frame(pd.concat([facts.reset_index(drop=True), spectra], axis=1), source)
    return replace(table, bands=f"{bands[0]}:{bands[-1]}")


def _matrix(values: ArrayLike) -> NDArray[np.float64]:
    try:
        X: NDArray[Any] = np.ma.asarray(values)
        if X.dtype.kind in "cmM":
            raise TypeError(f"its type is {X.dtype}")
        X = X.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise DataError(
            f"X ({type(values).__name__}) is not a dense array of real numbers: {error}"
        ) from error
    if X.ndim != 2 or not X.size:
        raise DataError(
            f"X has shape {X.shape}. It needs two dimensions, (samples, bands), and neither empty."
        )
    return np.asarray(np.ma.filled(X, np.nan))


def _innermost(name: object) -> object:
    return (
        next((part for part in name[::-1] if part != ""), "") if isinstance(name, tuple) else name
    )


def _cells(column: pd.Series[Any]) -> pa.Array:
    plain = column.dtype.kind in "iuf" and not isinstance(column.dtype, pd.SparseDtype)
    if plain:
        return pa.array(column.to_numpy())
    hashable = column.map(lambda cell: cell if pd.api.types.is_hashable(cell) else str(cell))
    return pa.array(to_text(hashable).tolist(), pa.string())
