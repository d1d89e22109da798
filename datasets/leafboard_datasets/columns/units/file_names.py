"""The units that folders and file names hold: the plant in `rust/day3/plant03_00012.sed`."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np
import pandas as pd

from leafboard_datasets.columns.units.unit import DATE, SPECIMEN, Unit
from leafboard_datasets.core.arrays import Ints

_MOST_PARTS = 5
ENDING = re.compile(r"(?i)\.[a-z]\w{1,3}$")
# ASD's software puts five digits straight after whatever was typed.
_ASD_COUNTER = re.compile(r"(?i)(\d{5}\.asd)$")
_TIME = r"\d\d[-_:.]\d\d[-_:.]\d\d"
_PART = re.compile(rf"(?i){DATE}|{_TIME}|(?:{SPECIMEN}|day|week)[ _-]?\d+|[^\W\d_]+\d*|\d+")
_NUMBERED_SPECIMEN = re.compile(rf"(?i)({SPECIMEN})[ _-]?(\d+|[a-z])")
_OF_A_SPLIT = re.compile(r"(?i)train(ing)?|test(ing)?|val(id(ation)?)?")


def units_in_names(column: Unit, classes: Sequence[str]) -> Iterator[Unit]:
    """Each folder level and each part of the names, alone and with all that comes before it."""
    pair, firsts = _distinct(column)
    y = column.y[firsts]
    whole = [column.names[code] for code in column.codes[firsts]]
    filled = ~column.blank[firsts]
    paths = [
        re.split(r"[\\/]", name if has else "") for name, has in zip(whole, filled, strict=True)
    ]
    stems = [ENDING.sub("", _ASD_COUNTER.sub(r"_\1", path[-1])) for path in paths]
    folders = _aligned([path[:-1] for path in paths], y, classes)
    parts = _aligned([_PART.findall(stem) for stem in stems], y, classes)

    def unit(kind: str, values: Sequence[Sequence[str]], leading: bool = False) -> Unit:
        texts = [" ".join(value) or name for value, name in zip(values, whole, strict=True)]
        codes, names = pd.factorize(pd.Series(texts))
        declared = all(map(_NUMBERED_SPECIMEN.fullmatch, names))
        title = f"{kind} in {column.title}"
        return Unit(title, codes[pair], names.tolist(), column.y, None, declared, leading=leading)

    for level in range(min(max(map(len, folders)), _MOST_PARTS)):
        yield unit("a folder", [row[level : level + 1] for row in folders])
        yield from [unit("a folder", [row[: level + 1] for row in folders])] if level else []
    starts = [
        [row[: n + 1] for row in parts] for n in range(min(max(map(len, parts)), _MOST_PARTS))
    ]
    for n, start in enumerate(starts):
        yield unit("the start of the names", start, leading=True)
        yield from [unit("part of the names", [row[n:] for row in start])] if n else []
        if any(folders):
            paths = [folder + row for folder, row in zip(folders, start, strict=True)]
            yield unit("the start of the paths", paths)
    # Where only a final number tells the scans of a specimen apart, as in A1, A2, B1.
    yield unit("the start of the names", [[" ".join(r).rstrip(" 0123456789")] for r in parts])


def _distinct(column: Unit) -> tuple[Ints, Ints]:
    """Each row's pair of name and class, and the first row of each pair."""
    both = column.codes * (column.y.max() + 1) + column.y
    _, firsts, pair = np.unique(both, return_index=True, return_inverse=True)
    return pair, firsts


def _aligned(rows: list[list[str]], y: Ints, classes: Sequence[str]) -> list[list[str]]:
    """The parts without those that only say the class or the split.

    With those, `healthy_day1` would pass for a specimen, since all its scans share a label.
    """
    aligned = list(rows)
    for code, members in pd.Series(y).groupby(y).indices.items():
        label = {classes[int(code)].casefold(), *_PART.findall(classes[int(code)].casefold())}  # type: ignore[call-overload]
        own = [rows[i] for i in members]
        everywhere = reduce(set.intersection, map(set, own))
        shared = os.path.commonprefix(own)  # noqa: RUF071
        said = {part for part in everywhere if part.casefold() in label}
        said |= {part for part in shared if not _NUMBERED_SPECIMEN.fullmatch(part)}
        splits = set(filter(_OF_A_SPLIT.fullmatch, {part for row in own for part in row}))
        for i in members:
            aligned[i] = _without(rows[i], said | splits)
    return aligned


def _without(parts: list[str], dropped: set[str]) -> list[str]:
    """Only the first of each goes: in 1_1, the second may be the plant."""
    kept = list(parts)
    for part in dropped.intersection(parts):
        kept.remove(part)
    return kept
