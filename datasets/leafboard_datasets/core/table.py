"""The Table that every reader produces: named columns of cells, with no roles chosen yet."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from leafboard_datasets.core.cells import to_numbers, to_text
from leafboard_datasets.core.wording import key, quoted


@dataclass(frozen=True, eq=False)
class Table:
    """One row per sample.

    Attributes:
        name: What the Dataset will be called.
        source: What messages call it, such as the file's name.
        headers: Each column's name, empty where it has none.
        blocks: Runs of rows. In each, a column holds either numbers or text as it was typed.
        rows: The number by which the user finds each row in the source.
        decimal: The decimal mark of numbers that are still text.
        transposed: Whether the source has these rows as its columns.
        label: The column that the source itself marks as the class.
        group: The column that holds the source's own units, such as cubes, failing a better one.
        wider_group: The column that joins those, where they are only points within larger units.
        bands: The source's own bands, as "FIRST:LAST".
        positions: What `Dataset.samples` calls each row, if not its index.
        place: What messages call a row, if not by its number.
        unlabelled: For a source that has no column to label by, how to give it labels.
        metadata: The columns that the source itself marks as not being features.
        photos: Each row's photograph, where those are the samples.
        unit: Of the band axis, where the source says it otherwise than in the headers.
        keeps_overlap: Whether the bands of detectors that overlap are all meant to stay.
        notes: What the reader skipped or decided, a sentence each.
    """

    name: str
    source: str
    headers: Sequence[str]
    blocks: Sequence[pa.RecordBatch]
    rows: NDArray[np.int64]
    decimal: str = "."
    transposed: bool = False
    label: int | None = None
    group: int | None = None
    wider_group: int | None = None
    bands: str | None = None
    positions: NDArray[np.int64] | None = None
    place: Callable[[int], str] | None = None
    unlabelled: str | None = None
    metadata: frozenset[int] = frozenset()
    photos: NDArray[np.object_] | None = None
    notes: tuple[str, ...] = ()
    unit: str | None = None
    keeps_overlap: bool = False

    def text(self, column: int, dtype: type = str) -> NDArray[np.str_]:
        """One column as text, without surrounding spaces."""
        return np.concatenate([to_text(b.column(column).to_pandas(), dtype) for b in self.blocks])

    def cells(self, column: int) -> pd.Series[Any]:
        """One column as it is held, which takes no time."""
        parts: list[pd.Series[Any]] = [block.column(column).to_pandas() for block in self.blocks]
        cells: pd.Series[Any] = pd.concat(parts)
        return cells

    def numbers(self, columns: Sequence[int], kept: NDArray[np.bool_]) -> NDArray[np.float64]:
        """A new array of shape (kept rows, columns), with the conventions of `to_numbers`."""
        values = np.empty((int(kept.sum()), len(columns)))
        starts = np.cumsum([0, *map(len, self.blocks)])

        def copy(block: pa.RecordBatch, start: int) -> None:
            wanted, written = kept[start : start + len(block)], np.count_nonzero(kept[:start])
            part = self._matrix(block.select(columns))
            part = part if wanted.all() else part[wanted]
            values[written : written + len(part)] = part

        with ThreadPoolExecutor(2) as pool:
            list(pool.map(copy, self.blocks, starts))
        return values

    def _matrix(self, cells: pa.RecordBatch) -> NDArray[np.float64]:
        if set(cells.schema.types) == {pa.float64()}:
            return np.asarray(cells.to_tensor(null_to_nan=True, row_major=False))
        return np.array([to_numbers(column, self.decimal) for column in cells.columns]).T

    def named(self, name: str) -> list[int]:
        """The columns with this name; failing that, with it in another case or punctuation."""
        exact = [j for j, header in enumerate(self.headers) if header == name.strip()]
        wanted = key(name)
        return exact or [j for j, header in enumerate(self.headers) if key(header) == wanted != ""]

    def title(self, column: int) -> str:
        """What a list of columns calls this one."""
        return self.headers[column] or f"unnamed column {column + 1}"

    def row_name(self, row: int) -> str:
        """Where the user finds this row."""
        if self.place:
            return self.place(row)
        return f"{'column' if self.transposed else 'row'} {self.rows[row]}"

    def column_name(self, column: int) -> str:
        """Where the user finds this column."""
        name = quoted(self.headers[column]) if self.headers[column] else column + 1
        return f"{'row' if self.transposed else 'column'} {name}"
