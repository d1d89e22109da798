"""Open a sheet of an Excel or OpenDocument workbook as rows of cells."""

import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from leafboard_datasets.core.cells import is_number
from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.core.headers import listing_header
from leafboard_datasets.core.limits import check_file, check_size
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import listed, quoted, suggestion
from leafboard_datasets.readers.text.sheet import Block, tabulate

_HEAD_ROWS, _BLOCK_CELLS = 300, 1_000_000


def read_workbook(path: Path, how: Reading | None) -> Table:
    """The table on the chosen sheet, else on the only one that could hold spectra."""
    sheet = how.sheet if how else None
    with reading(path, "a workbook"):
        check_file(path)
        _check_extents(path)
        with calamine.CalamineWorkbook.from_path(path) as book:
            names = book.sheet_names
            found = _candidates(path, book) if sheet is None else [_named(path, book, sheet)]
    if len(found) > 1:
        raise DataError(
            f"{path.name} has several sheets that could hold the spectra: "
            f"{listed([quoted(other.title) for other in found])}. Choose one with --sheet."
        )
    table = tabulate(found[0], how)
    others = [name for name in names if name != found[0].title]
    note = f"Read the sheet {quoted(found[0].title)}, and not {listed(others)}."
    return replace(table, notes=(note, *table.notes)) if others else table


class _Worksheet:
    """A sheet of a workbook, as a `Sheet`. It starts at its first filled column."""

    def __init__(self, path: Path, book: calamine.CalamineWorkbook, title: str) -> None:
        self.title, self.name = title, path.stem
        self.source = path.name + f", sheet {quoted(title)}" * (len(book.sheet_names) > 1)
        self._cells = book.get_sheet_by_name(title, load_merged_cells=False)
        check_size(self.source, self._cells.height * self._cells.width)
        rows = min(_HEAD_ROWS, max(30, 30_000 // max(self._cells.width, 1)))
        above = self._cells.start[0] if self._cells.start else 0
        self.head = list(islice(self._rows(), above + rows)) if self._cells.start else []

    def body(
        self, start: int, numeric: Sequence[bool], decimal: str, footer: bool
    ) -> Iterator[Block]:
        rows = islice(self._rows(), start, None)
        while block := list(islice(rows, _BLOCK_CELLS // len(numeric))):
            columns = [pa.array(column, pa.string()) for column in zip(*block, strict=True)]
            yield pa.record_batch(columns, [""] * len(columns)), start + 1 + np.arange(len(block))
            start += len(block)

    def _rows(self) -> Iterator[list[str]]:
        return (list(map(_typed, row)) for row in self._cells.iter_rows(preserve_errors=True))


def _typed(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, calamine.CellError) else str(cell).strip()


def _named(path: Path, book: calamine.CalamineWorkbook, sheet: str) -> _Worksheet:
    for name in book.sheet_names:
        if name.strip().casefold() == sheet.strip().casefold():
            return _Worksheet(path, book, name)
    raise DataError(
        f"{path.name} has no sheet {quoted(sheet)} for --sheet."
        f"{suggestion(sheet, book.sheet_names)} Its sheets: {listed(book.sheet_names)}."
    )


def _candidates(path: Path, book: calamine.CalamineWorkbook) -> list[_Worksheet]:
    """The visible sheets with a list of files or a block of numbers; failing that, the first."""
    sheets = [
        _Worksheet(path, book, about.name)
        for about in book.sheets_metadata
        if about.visible == calamine.SheetVisibleEnum.Visible
        and about.typ == calamine.SheetTypeEnum.WorkSheet
    ]
    return [
        sheet
        for sheet in sheets
        if sum(sum(map(is_number, row)) >= 3 for row in sheet.head) >= 2
        or listing_header(sheet.head) is not None
    ] or [sheets[0]]


def _check_extents(path: Path) -> None:
    """A sheet is held as a full grid, so one stray cell in its far corner would fill the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        for name in filter(re.compile(r"xl/worksheets/.*\.xml$").match, archive.namelist()):
            with archive.open(name) as part:
                corner = re.search(rb'dimension ref="\w+:([A-Z]+)(\d+)"', part.read(4096))
            if corner:
                width = sum((letter - 64) * 26**i for i, letter in enumerate(corner[1][::-1]))
                last = (corner[1] + corner[2]).decode()
                check_size(f"{path.name}, which reaches to {last},", width * int(corner[2]))
