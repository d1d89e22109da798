"""Make a Table from rows of cells, whichever way the spectra run."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafboard_datasets.core.bands import band_columns
from leafboard_datasets.core.cells import decimal_mark, to_numbers
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted
from leafboard_datasets.readers.text.header import AXIS_NAME, Rows, find_header, find_vertical_axis

Block = tuple[pa.RecordBatch, NDArray[np.int64]]


class Sheet(Protocol):
    """Rows of text cells. `head` is the first few dozen, without surrounding spaces."""

    name: str
    source: str
    head: Rows

    def body(self, start: int, numeric: Sequence[bool], decimal: str) -> Iterator[Block]:
        """The rows from `head[start]` to the end, in blocks, with their numbers from 1.

        There is a column for each entry of `numeric`. Where it is true, numbers may replace text.
        """


def tabulate(sheet: Sheet, label: str | None) -> Table:
    """The table on a sheet. `label` is the label's name, if known."""
    start = find_vertical_axis(sheet.head, label)
    return _from_rows(sheet) if start is None else _from_columns(sheet, start)


def _from_rows(sheet: Sheet) -> Table:
    header = find_header(sheet.head, sheet.source)
    bands = band_columns(header.names)
    table = _read(sheet, header.names, header.start, bands)
    return replace(table, label=header.label, metadata=header.metadata, notes=header.notes)


def _read(sheet: Sheet, headers: list[str], start: int, numeric: Collection[int]) -> Table:
    """Read the body. Columns in `numeric` are converted as they arrive, which saves memory."""
    decimal = decimal_mark(cell for row in sheet.head[start:] for cell in row)
    blocks, numbers, size = [], [], 0
    for cells, rows in sheet.body(start, [j in numeric for j in range(len(headers))], decimal):
        size += len(rows) * len(headers)
        check_size(sheet.source, size)
        filled = _filled_rows(cells)
        blocks.append(_compact(cells if filled.all() else cells.filter(filled), numeric, decimal))
        numbers.append(rows[filled])
    if not sum(map(len, numbers)):
        raise DataError(f"{sheet.source} has a header but no rows of data. Export it again.")
    return Table(sheet.name, sheet.source, headers, blocks, np.concatenate(numbers), decimal)


def _filled_rows(cells: pa.RecordBatch) -> NDArray[np.bool_]:
    filled = np.zeros(len(cells), dtype=bool)
    for column in cells:
        typed = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
        filled |= np.asarray(pc.not_equal(typed, ""))
        if filled.all():
            break
    return filled


def _compact(cells: pa.RecordBatch, numeric: Collection[int], decimal: str) -> pa.RecordBatch:
    """Numbers in place of text, except in columns with a cell that a message may have to quote."""
    columns = cells.columns
    for j in numeric:
        if columns[j].type == pa.string():
            values = to_numbers(columns[j], decimal)
            columns[j] = columns[j] if np.isinf(values).any() else pa.array(values)
    return pa.record_batch(columns, cells.schema.names)


def _from_columns(sheet: Sheet, start: int) -> Table:
    width = len(sheet.head[start])
    body = _read(sheet, [""] * width, start, numeric=())
    above = [(row + [""] * width)[:width] for row in sheet.head[:start]]
    facts = [
        row for row in above if 2 * sum(map(bool, row[1:])) >= sum(map(bool, above[-1][1:])) > 0
    ]
    grid = pa.Table.from_batches(body.blocks)
    samples = [j for j in range(1, width) if any(row[j] for row in facts) or any(body.text(j))]
    flat = pa.concat_arrays([grid[j].cast(pa.large_string()).combine_chunks() for j in samples])
    columns = [pa.array([row[j] for j in samples]) for row in facts]
    columns += [flat.take(np.arange(i, len(flat), len(grid))) for i in range(len(grid))]
    headers = [row[0].rstrip(": ") for row in facts] + body.text(0).tolist()
    return replace(
        body,
        headers=headers,
        blocks=[pa.record_batch(columns, headers)],
        rows=np.array(samples) + 1,
        transposed=True,
        label=_class_row(facts),
        notes=(f"Read the spectra from {counted(len(samples), 'column')}, not from rows.",),
    )


def _class_row(facts: Rows) -> int | None:
    """The row that starts with "Wavelength" names the spectra; names that repeat are classes."""
    for i, (name, *cells) in enumerate(facts):
        if AXIS_NAME.match(name) and 1 < len(set(cells) - {""}) <= len(cells) / 2:
            return i
    return None
