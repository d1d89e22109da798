"""Find the header among the first rows of a sheet: below titles, above units."""

import re
from dataclasses import dataclass, replace
from statistics import mode

import numpy as np

from leafboard_datasets.core.bands import is_axis_name, is_ordered, parse_band
from leafboard_datasets.core.cells import EMPTY, SPREADSHEET_ERROR, as_number, is_number
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import listing_header
from leafboard_datasets.core.wording import counted, key

Rows = list[list[str]]

_ORANGE_FLAGS = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}


@dataclass(frozen=True)
class Header:
    """The column names and the index of the first row of data. The rest is as in `Table`."""

    names: list[str]
    start: int
    notes: tuple[str, ...] = ()
    label: int | None = None
    metadata: frozenset[int] = frozenset()


def find_header(head: Rows, source: str, label: str) -> Header:
    """The header of a sheet with a sample in each row. A `label` that is a number can stand in."""
    listing = listing_header(head)
    at, is_data = _header_row(head, source) if listing is None else (listing, False)
    if is_data and not (label.isdecimal() and 0 < int(label) <= len(head[at])):
        raise DataError(
            f"{source}, row {at + 1} looks like a spectrum, and no header is above it. Add a row "
            "that names the columns (label,400,410,...), or give the label's column as --label 1."
        )
    if is_data:
        names = [f"band {j}" for j in range(1, len(head[at]))]
        names.insert(int(label) - 1, label)
        return Header(names, at, ("There is no header, so the bands are numbered.",))
    # In a list of files, a row without numbers is a file like any other, and not the units.
    header = Header(head[at], at + 1) if at == listing else _below_names(head, at)
    titles = sum(map(any, head[:at]))
    notes = (f"Skipped {counted(titles, 'line')} above the header.",) if titles else ()
    names = _aligned(header.names, [row for row in head[header.start :] if any(row)])
    return replace(header, names=names, notes=notes + header.notes)


def find_plain_header(head: Rows) -> Header:
    """The header of a table of labels: the row that says "label", else the first full one."""
    filled = [sum(map(bool, row)) for row in head]
    full = [i for i, count in enumerate(filled) if count >= mode(filter(None, filled))]
    at = next((i for i in full[:5] if "label" in map(key, head[i])), full[0])
    return Header(_aligned(head[at], [row for row in head[at + 1 :] if any(row)]), at + 1)


def _header_row(head: Rows, source: str) -> tuple[int, bool]:
    """The row where the table starts, and whether that is a spectrum already."""
    numbers = [sum(map(is_number, row)) for row in head]
    if not any(numbers):
        raise DataError(
            f"{source} has no rows of numbers. It needs a header, then one spectrum in each row, "
            "separated by commas, semicolons or tabs."
        )
    first = next(i for i, count in enumerate(numbers) if 2 * count > max(numbers))
    distinct = [len(set(row) - {""}) for row in head[:first]]
    if distinct and max(distinct) > 0.6 * sum(map(bool, head[first])):
        return distinct.index(max(distinct)), False
    return first, _is_data(head[first], head[first + 1 :])


def _is_data(row: list[str], below: Rows) -> bool:
    """Whether a row of numbers is one more spectrum, and not the band positions."""
    own = np.array([as_number(cell) for cell in row if is_number(cell)])
    others = [as_number(cell) for other in below[:20] for cell in other if is_number(cell)]
    if not others:
        return False
    low, high = np.quantile(others, [0.02, 0.98], method="nearest")
    if not low <= np.median(own) <= high:
        return False
    names = {(j, cell) for j, cell in enumerate(row) if cell and not is_number(cell)}
    recurring = sum(bool(names.intersection(enumerate(other))) for other in below if other != row)
    return bool(recurring or abs(np.sign(np.diff(own)).sum()) < 0.6 * (len(own) - 1))


def _below_names(head: Rows, at: int) -> Header:
    """Step over Orange's rows of types and flags, or over a row of units."""
    names = head[at]
    second, third = [*head[at + 1 : at + 3], [], []][:2]
    continuous = sum(cell in ("c", "continuous") for cell in second)
    if 2 * continuous >= len(names) and set(third) <= _ORANGE_FLAGS:
        label = next((j for j, flag in enumerate(third) if flag in ("class", "c")), None)
        flagged = frozenset(j for j, flag in enumerate(third) if flag)
        return Header(names, at + 3, ("Read Orange's three header rows.",), label, flagged)
    if positions := _axis_row(names, second):
        note = f"Took row {at + 2} for the bands' positions."
        return Header([positions.get(j, name) for j, name in enumerate(names)], at + 2, (note,))
    if _is_units(second, third):
        return Header(names, at + 2, (f"Skipped row {at + 2}, which holds units.",))
    return Header(names, at + 1)


def _axis_row(names: list[str], row: list[str]) -> dict[int, str]:
    """The cells of a row that repeats the header's positions, or gives those of its bands."""
    cells = {j: cell for j, cell in enumerate(row[: len(names)]) if is_number(cell)}
    bands = {j: band.position for j in cells if (band := parse_band(names[j]))}
    positions = [as_number(cells[j]) for j in bands]
    if len(bands) < 3 or len(row) > len(names) + 1 or not is_ordered(positions):
        return {}
    repeats = np.allclose(positions, [*bands.values()], rtol=1e-3) and min(positions) > 1
    named = len(bands) >= 10 and any(is_axis_name(cell) for cell in row)
    return {j: cells[j] for j in bands} if repeats or named else {}


def _is_units(row: list[str], below: list[str]) -> bool:
    """Whether a row has no number, and has words where the next row has numbers."""
    over_numbers = [cell for cell, under in zip(row, below, strict=False) if is_number(under)]
    worded = any(
        (cell == "-" or cell.casefold() not in EMPTY) and not SPREADSHEET_ERROR.match(cell)
        for cell in over_numbers or row
    )
    return worded and not any(map(is_number, row))


def _aligned(names: list[str], data: Rows) -> list[str]:
    """Match the header to the data, where only one has a final separator or R's row names."""
    widths = [len(row) for row in data]
    width = max(widths, key=widths.count, default=len(names))
    if width < len(names):
        return names if any(names[width:]) else names[:width]
    if not any(any(row[len(names) :]) for row in data if len(row) == width):
        return names + [""] * (width - len(names))
    row_names = width == len(names) + 1 and len({row[0] for row in data}) == len(data)
    return ["", *names] if row_names and not re.search(r"\d\.\d", data[0][0]) else names
