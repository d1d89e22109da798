"""What a column's or a folder's name says: a path, an id, a measurement or a part of a split."""

import re
from collections.abc import Collection, Sequence

import numpy as np

from leafboard_datasets.core.bands import families
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import key, words

_PATH_HEADER = re.compile(r"(?i)\W*((file[\W_]*)?path|file([\W_]*name)?)\W*")
_PHOTO_HEADER = re.compile(
    r"(?i)\W*(image|img|photo(graph)?|picture)[\W_]*(file)?_?(path|name|id)?\W*"
)
_FILE_NAME = re.compile(r"(?i)(\.[a-z]\w{1,3}|[^\d.].*\.\d{1,3})\s*$")
_BOOKKEEPING = re.compile(
    r"(unnamed|level 0|index$|row$|x$|x 1$|label$|group$|split$|fold$|class$|set$)"
    r"|(.* )?(id|no|nr|code|date|year|day|doy|time|timestamp|season|rep|replicate)( \d+)?$"
    r"|(sample|plant|leaf|specimen|tree|fruit|subject|patient|individual|animal|pot|plot|block"
    r"|batch|site|trial|scan) ?(id|num|number|\d+)?$|$"
)
PARTS = {
    "train": r"tr|trn|train(ing)?|cal|calib(ration)?|learn(ing)?",
    "validation": r"val|valid(ate|ation)?|dev|tun(e|ing)",
    "test": r"te|tst|test(ing)?|pred(iction)?|holdout|heldout|eval(uation)?",
}


def path_column(headers: Sequence[str]) -> int | None:
    """The column that would hold the paths, in a table without bands."""
    found = [j for j, header in enumerate(headers) if _PATH_HEADER.fullmatch(header)]
    found = found or [j for j, header in enumerate(headers) if _PHOTO_HEADER.fullmatch(header)]
    if not found or families(headers):
        return None
    return min(found, key=lambda j: "path" not in headers[j].lower())


def listing_header(head: Sequence[Sequence[str]]) -> int | None:
    """The row that heads a list of files. Such a list need not hold a single number."""
    for i, row in enumerate(head[:10]):
        if (j := path_column(row)) is None:
            continue
        below = [other for other in head[i + 1 :] if any(other)]
        files = [other for other in below if _FILE_NAME.search("".join(other[j : j + 1]))]
        files = below if _PHOTO_HEADER.fullmatch(row[j]) and len(row) > 1 else files
        # An export's details may start with "File" too, above a table that is far wider.
        narrow = all(sum(map(bool, other)) <= sum(map(bool, row)) + 1 for other in below)
        if narrow and files and files[0] is below[0] and 2 * len(files) >= len(below):
            return i
    return None


def is_bookkeeping(name: str) -> bool:
    """Whether a column is named like an id, a date or a replicate."""
    return name != "x" and bool(_BOOKKEEPING.match(" ".join(words(name))))


def measurements(table: Table, taken: Collection[int]) -> list[int]:
    """The columns that could be named features."""
    return [j for j in range(len(table.headers)) if j not in taken and _is_measurement(table, j)]


def _is_measurement(table: Table, column: int) -> bool:
    """Mostly numbers, under a name that is not an id's, a date's or a replicate's."""
    if column in table.metadata or is_bookkeeping(table.headers[column]):
        return False
    values = table.numbers([column], np.ones(len(table.rows), dtype=bool))
    return bool(np.isfinite(values).sum() > np.isinf(values).sum())


def part_called(name: str) -> str | None:
    """The part of a split that this name is a spelling of."""
    return next(
        (p for p, usual in PARTS.items() if re.fullmatch(rf"({usual})(set)?", key(name))), None
    )
