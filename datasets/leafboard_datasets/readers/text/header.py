"""Find the header among the first rows of a sheet: below titles, above units."""

import re
from dataclasses import dataclass, replace

import numpy as np

from leafboard_datasets.core.bands import families, parse_band
from leafboard_datasets.core.cells import EMPTY, SPREADSHEET_ERROR, as_number, is_number
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import listing_header
from leafboard_datasets.core.wording import counted, key

Rows = list[list[str]]

AXIS_NAME = re.compile(
    r"(?i)\W*(wave|wvl|lambda|λ|freq|raman|(wl|nm|cm|bands?|channel|shift|x)(\b|_))"
)
_ORANGE_FLAGS = {"", "class", "c", "meta", "m", "ignore", "i", "weight", "w"}


@dataclass(frozen=True)
class Header:
    """The column names and the index of the first row of data. The rest is as in `Table`."""

    names: list[str]
    start: int
    notes: tuple[str, ...] = ()
    label: int | None = None
    metadata: frozenset[int] = frozenset()


def find_header(head: Rows, source: str) -> Header:
    """The header of a sheet that has one sample in each row."""
    listing = listing_header(head)
    at = _header_row(head, source) if listing is None else listing
    # In a list of files, a row without numbers is a file like any other, and not the units.
    header = Header(head[at], at + 1) if at == listing else _below_names(head, at)
    titles = sum(map(any, head[:at]))
    notes = (f"Skipped {counted(titles, 'line')} above the header.",) if titles else ()
    names = _aligned(header.names, [row for row in head[header.start :] if any(row)])
    return replace(header, names=names, notes=notes + header.notes)


def _header_row(head: Rows, source: str) -> int:
    numbers = [sum(map(is_number, row)) for row in head]
    if not any(numbers):
        raise DataError(
            f"{source} has no rows of numbers. It needs a header, then one spectrum in each row, "
            "separated by commas, semicolons or tabs."
        )
    first = next(i for i, count in enumerate(numbers) if 2 * count > max(numbers))
    distinct = [len(set(row) - {""}) for row in head[:first]]
    if distinct and max(distinct) > 0.6 * sum(map(bool, head[first])):
        return distinct.index(max(distinct))
    if _is_data(head[first], head[first + 1 :]):
        raise DataError(
            f"{source}, row {first + 1} looks like a spectrum, and no header is above it. "
            "Add a row that names the columns, with the bands in order: label,400,410,..."
        )
    return first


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
    if _is_units(second, third):
        return Header(names, at + 2, (f"Skipped row {at + 2}, which holds units.",))
    return Header(names, at + 1)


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


def find_vertical_axis(head: Rows, label: str | None) -> int | None:
    """The row where a band axis starts down the first column, if the spectra are in columns."""
    filled = [i for i, row in enumerate(head) if any(row)]
    axis = {i: band.position for i in filled if (band := parse_band(head[i][0]))}
    start = next((i for i in axis if 2 * sum(map(is_number, head[i][1:])) >= len(head[i])), None)
    positions = [position for i, position in axis.items() if start is not None and i >= start]
    steps = np.sign(np.diff(positions))
    if len(positions) < 3 or not steps.all() or abs(steps.sum()) < 0.6 * len(steps):
        return None
    above = [row for row in head[:start] if sum(map(bool, row)) > 1]
    wanted = key(label or "label")
    if any(key(cell) == wanted for row in above for cell in row[1:]):
        return None
    across = any(min(family.values()) > 1 for row in above for family in families(row))
    if any(AXIS_NAME.match(row[0]) and not parse_band(row[0]) for row in above):
        return None if across and min(positions) <= 1 else start
    labelled = any(key(row[0]) == wanted and len(set(row)) < len(row) for row in above)
    return start if labelled and not across else None
