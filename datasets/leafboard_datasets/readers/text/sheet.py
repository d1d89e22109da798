"""Make a Table from rows of cells, whichever way the spectra run."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from leafboard_datasets.core.bands import (
    band_columns,
    is_axis_name,
    is_ordered,
    parse_band,
    unit_in,
)
from leafboard_datasets.core.cells import decimal_mark, to_numbers
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted
from leafboard_datasets.readers.text.columns import vertical_axis_start
from leafboard_datasets.readers.text.header import Rows, find_header, find_plain_header

Block = tuple[pa.RecordBatch, NDArray[np.int64]]


class Sheet(Protocol):
    """Rows of text cells. `head` is the first few dozen, without surrounding spaces."""

    name: str
    source: str
    head: Rows

    def body(
        self, start: int, numeric: Sequence[bool], decimal: str, footer: bool
    ) -> Iterator[Block]:
        """The rows from `head[start]` to the end, in blocks, with their numbers from 1.

        There is a column for each entry of `numeric`. Where it is true, numbers may replace text.
        With `footer`, rows of another width are passed over, unless they start with a number.
        """


def tabulate(sheet: Sheet, how: Reading | None) -> Table:
    """The table on a sheet. Without `how`, it has only ids and labels, and perhaps no number."""
    if how is None:
        header = find_plain_header(sheet.head)
        return _read(sheet, header.names, header.start, numeric=())
    start = vertical_axis_start(sheet.head, sheet.source, how)
    if start is None:
        return _from_rows(sheet, how.columns.get("label", ""))
    return _from_columns(sheet, start)


def _from_rows(sheet: Sheet, label: str) -> Table:
    header = find_header(sheet.head, sheet.source, label)
    bands = band_columns(header.names)
    table = _read(sheet, header.names, header.start, bands)
    return replace(table, label=header.label, metadata=header.metadata, notes=header.notes)


def _read(
    sheet: Sheet, headers: list[str], start: int, numeric: Collection[int], footer: bool = False
) -> Table:
    """Read the body. Columns in `numeric` are converted as they arrive, which saves memory."""
    decimal = decimal_mark(cell for row in sheet.head[start:] for cell in row)
    blocks, numbers, size = [], [], 0
    kinds = [j in numeric for j in range(len(headers))]
    for cells, rows in sheet.body(start, kinds, decimal, footer):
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
    body, notes = _first_block(_read(sheet, [""] * width, start, numeric=(), footer=True))
    above = [(row + [""] * width)[:width] for row in sheet.head[:start]]
    filled = [sum(map(bool, row[1:])) for row in above]
    facts = [row for row, n in zip(above, filled, strict=True) if 2 * n >= max(filled) > 0]
    grid, axes = pa.Table.from_batches(body.blocks), _repeated_axes(body)
    samples = [j for j in range(1, width) if any(row[j] for row in facts) or any(body.text(j))]
    samples = [j for j in samples if j not in axes]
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
        unit=unit_in(" ".join(row[0] for row in above if is_axis_name(row[0]))),
        label=_class_row(facts),
        notes=(f"Read the spectra from {counted(len(samples), 'column')}, not from rows.", *notes),
    )


def _first_block(body: Table) -> tuple[Table, list[str]]:
    """The rows without a footer, and without the same bands again below a title of their own."""
    names, grid = body.text(0).tolist(), pa.Table.from_batches(body.blocks)
    is_band = [parse_band(name) is not None for name in names]
    follows = np.diff(body.rows) == 1
    again = [i for i in range(1, len(names)) if names[i] == names[0]]
    again = [i for i in again if not (is_band[i - 1] and follows[i - 1])]
    end = again[0] if again else len(names)
    while not is_band[end - 1] and (
        again or not any(cells[end - 1].as_py() for cells in grid.columns[1:])
    ):
        end -= 1
    notes = (
        [f"Left out all from row {body.rows[end]}, where the bands start again."] if again else []
    )
    return replace(body, blocks=grid.slice(0, end).to_batches(), rows=body.rows[:end]), notes


def _repeated_axes(body: Table) -> set[int]:
    """The columns that give the axis again, as where each spectrum has its own before it."""
    own_axes = range(0, len(body.headers) - 1, 2)
    values = body.numbers(range(len(body.headers)), np.ones(len(body.rows), bool))
    values = values[np.isfinite(values[:, 0])]
    same = {j for j, own in enumerate(values.T) if j and own.size and (own == values[:, 0]).all()}
    # Rising values are common enough, but not on nearly the same scale as the axis.
    near = [np.isclose(values[:, j], values[:, 0], rtol=0.1).mean() > 0.5 for j in own_axes]
    if len(own_axes) > 1 and all(near) and all(is_ordered(values[:20, j]) for j in own_axes):
        for j in sorted({*own_axes[1:]} - same)[:1]:
            raise DataError(
                f"{body.source} has an axis before each spectrum, and that in column {j + 1} "
                "differs from the first. Save each spectrum in a file of its own, in a folder."
            )
    return same


def _class_row(facts: Rows) -> int | None:
    """The row that starts with "Wavelength" names the spectra; names that repeat are classes."""
    for i, (name, *cells) in enumerate(facts):
        if is_axis_name(name) and 1 < len(set(cells) - {""}) <= len(cells) / 2:
            return i
    return None
