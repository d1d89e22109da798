"""Every unit that a table's left-out columns offer."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard_datasets.columns.units.file_names import ENDING, units_in_names
from leafboard_datasets.columns.units.unit import SPECIMEN, Unit
from leafboard_datasets.core.arrays import Ints
from leafboard_datasets.core.bands import band_columns
from leafboard_datasets.core.cells import LONGEST_NAME, SPREADSHEET_ERROR, is_number
from leafboard_datasets.core.headers import is_bookkeeping
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import key, quoted, words

_SPECIMEN_COLUMN = re.compile(rf"(id)?({SPECIMEN})(id|no|nr|num|number|code|name)?")
_MISSING = re.compile(rf"(?i)|n/?a|nan|null|\?|-|-?inf(inity)?|{SPREADSHEET_ERROR.pattern}")
# A column that only the sick plants fill in would otherwise pass for one of plants.
_MOST_EMPTY, _MOST_EMPTY_IN_EACH_CLASS = 0.2, 0.5
_CONDITION = re.compile(
    r"dos(e|age)|severity|score|rating|grade|stage|level|rate|conc(entration)?|treatment|trt|status"
)
_MOST_CONDITIONS = 12
_GLIMPSE = 50


def specimen_columns(table: Table) -> list[int]:
    """The columns that are named after a plant, a leaf or another specimen."""
    return [j for j, header in enumerate(table.headers) if _SPECIMEN_COLUMN.fullmatch(key(header))]


def units_of(
    table: Table, taken: Collection[int], rows: NDArray[np.bool_], y: Ints, classes: Sequence[str]
) -> Iterator[Unit]:
    """The units among some `rows` of classes `y`, with the plainest first."""
    bands = band_columns(table.headers)
    skipped = {*taken, *bands, *table.named("split"), *table.named("fold")}
    own = [j for j in (table.wider_group, table.group) if j is not None]
    named = [*table.named("group"), *specimen_columns(table)]
    derived = list[Unit]()
    for j in dict.fromkeys([*named, *own, *range(len(table.headers))]):
        if j in skipped or (unit := _column(table, j, rows, y, j in (*named, *own))) is None:
            continue
        if j in own:
            yield replace(unit, declared=unit.shares_label or not unit.occasions)
        elif j in named:
            yield replace(unit, declared=_is_specimen(unit, j in table.named("group")))
        elif _is_filled(unit) and not _is_condition(unit, table.headers[j]):
            yield unit
        some = unit.names[:_GLIMPSE]
        of_scans = 2 * (unit.count - unit.empty) > len(y) or ENDING.search(some[0])
        if of_scans and (_is_dotted_id(table.headers[j], some) or not any(map(is_number, some))):
            derived += units_in_names(unit, classes)
    yield from derived


def _column(
    table: Table, column: int, rows: NDArray[np.bool_], y: Ints, may_be_unique: bool
) -> Unit | None:
    cells = table.cells(column)[rows]
    some = [str(cell).strip() for cell in cells[:_GLIMPSE].dropna() if cell != ""]
    numeric, header = all(map(is_number, some)), table.headers[column]
    if numeric and not (may_be_unique or _is_dotted_id(header, some)) and cells.is_unique:
        return None
    codes, distinct = pd.factorize(table.text(column, object)[rows])
    if max(map(len, distinct)) > LONGEST_NAME:
        return None
    filled = np.array([not _MISSING.fullmatch(name) for name in distinct])
    empty = np.flatnonzero(~filled[codes])
    codes = np.cumsum(filled)[codes] - 1
    codes[empty] = filled.sum() + np.arange(len(empty))
    names = [*distinct[filled], *map(table.row_name, np.flatnonzero(rows)[empty].tolist())]
    measured = numeric and not is_bookkeeping(header)
    title = quoted(table.title(column))
    return Unit(title, codes, names, y, column, measured=measured, empty=len(empty))


def _is_dotted_id(header: str, some: Sequence[str]) -> bool:
    """Whether numbers such as 3.1 stand for a plant and its scan."""
    return is_bookkeeping(header) and all(re.fullmatch(r"\d+\.\d{1,3}", cell) for cell in some)


def _is_filled(unit: Unit) -> bool:
    shares = np.bincount(unit.y, unit.blank) / np.bincount(unit.y)
    return bool(unit.blank.mean() <= _MOST_EMPTY or shares.max() <= _MOST_EMPTY_IN_EACH_CLASS)


def _is_condition(unit: Unit, header: str) -> bool:
    """Whether it only grades the classes more finely, as a dose or a severity does."""
    named = any(map(_CONDITION.fullmatch, words(header)))
    return named and unit.count < _MOST_CONDITIONS and not unit.repeats_label


def _is_specimen(unit: Unit, called_group: bool) -> bool:
    """Whether a column is what its name says. "Group" and "plant" may also mean the class."""
    names = unit.names[: unit.count - unit.empty]
    if len(names) < 2 or not (called_group or unit.count < len(unit.y)):
        return False
    if len(names) <= len(unit.untestable) == unit.y.max() + 1:
        return not called_group and not unit.worded
    return True
