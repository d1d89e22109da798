"""Find the labels, and refuse the ones that cannot be classes."""

import re
import unicodedata
from collections import Counter

import numpy as np

from leafboard_datasets.columns.features import not_bands
from leafboard_datasets.columns.roles import Role, check_cells, find_role, from_column
from leafboard_datasets.core.cells import EMPTY, as_number, is_number
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Column
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import quoted

_SUMMARY = re.compile(
    r"(?i)(.* )?(sub)?totals?\b.*|(sum|summe|gesamt|mean|average|avg|median|std|stdev|sd)\W*"
)
_MOST_NUMBERED_CLASSES = 20


def choose_label(table: Table, choice: Column, required: bool) -> Role | None:
    """The label as chosen, else the column called label, else the one that the source marks."""
    label = find_role(table, "label", choice)
    if label is None and table.label is not None:
        label = from_column(table, "label", table.label)
    if label is None and required and table.unlabelled:
        raise DataError(f"{table.source} has no labels. {table.unlabelled}")
    if label is None and required:
        raise DataError(
            f'{table.source} has no filled column called "label". Name the one that holds the '
            f"classes with --label. Columns that are not bands: {not_bands(table)}."
        )
    _check_last_rows(table, label)
    if label is not None:
        check_cells(label)
        _check_discrete(label)
        _check_single_rows(label)
        _check_spelling(label)
    return label


def lookalikes(role: Role) -> tuple[str, str] | None:
    """Two values that differ only in letter case or punctuation, the rarer one first."""
    seen: dict[str, str] = {}
    for value, _ in Counter(role.values.tolist()).most_common():
        usual = seen.setdefault(_letters(value), value)
        if usual != value:
            return value, usual
    return None


def _letters(value: str) -> str:
    """Signs and the marks inside numbers count: N+ is not N-, and 1.5 is not 15."""
    marks = r"[\s_.,;:!'\"()/]+|(?<=\w)-(?=\w)| - "
    plain = unicodedata.normalize("NFKC", value).casefold()
    return re.sub(rf"(?<!\d)({marks})|({marks})(?!\d)", "", plain) or value


def _check_spelling(label: Role) -> None:
    if pair := lookalikes(label):
        raise label.error(
            pair[0],
            f"differs from {quoted(pair[1])} ({label.first_row(pair[1])}) only in letter case or "
            "punctuation. Spell them alike, or give the two classes clearly different names.",
        )


def _check_discrete(label: Role) -> None:
    distinct = [value for value in np.unique(label.values).tolist() if value.lower() not in EMPTY]
    if not distinct or not all(map(is_number, distinct)):
        return
    many = len(distinct) > _MOST_NUMBERED_CLASSES
    seldom_repeated = 2 * len(distinct) > np.isin(label.values, distinct).sum()
    whole = all(as_number(value).is_integer() for value in distinct)
    if (many and seldom_repeated) if whole else (many or seldom_repeated):
        ordered = sorted(distinct, key=as_number)
        raise DataError(
            f"{label.table.source}: {label.origin} is continuous ({len(distinct)} different "
            f"numbers from {ordered[0]} to {ordered[-1]}), and a classifier needs classes. "
            "Bin it, or name another column with --label."
        )


def _check_single_rows(label: Role) -> None:
    """A class may be called "average", but not one that has a single row."""
    counts = Counter(label.values.tolist())
    for value, count in counts.items():
        if count == 1 and _SUMMARY.fullmatch(value):
            raise label.error(value, "marks a summary of other rows, not a sample. Delete it.")
    if label.column is not None and (header := label.table.headers[label.column]):
        repeats = label.values == header
        if repeats.any() and _repeats_header(label.table, int(repeats.argmax())):
            raise label.error(header, "starts the header again. Delete that row.")


def _repeats_header(table: Table, row: int) -> bool:
    ends = (0, len(table.headers) - 1)
    cells = [(str(table.text(j)[row]), table.headers[j]) for j in ends]
    return all(
        a == b or (is_number(b) and is_number(a) and as_number(a) == as_number(b)) for a, b in cells
    )


def _check_last_rows(table: Table, label: Role | None) -> None:
    """Spreadsheets put "Total" in the first column, whichever one holds the label."""
    first = from_column(table, "label", 0)
    for row in range(len(table.rows))[-3:]:
        value = str(first.values[row])
        unlabelled = label is None or not label.values[row] or is_number(label.values[row])
        if unlabelled and _SUMMARY.fullmatch(value) and (first.values == value).sum() == 1:
            raise first.error(value, "marks a summary of other rows, not a sample. Delete it.")
