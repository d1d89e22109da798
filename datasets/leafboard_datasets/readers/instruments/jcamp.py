"""Read JCAMP-DX files (McDonald and Wilks 1988, Applied Spectroscopy 42:151).

The jcamp package is not used: it decodes some differences wrongly, and refuses sound files.
"""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from leafboard_datasets.core.arrays import Floats
from leafboard_datasets.core.cells import as_number
from leafboard_datasets.readers.instruments.scan import Scan, spelled_scan

Block = dict[str, str]

# A letter stands for a number's sign and first digit, and says what kind of number it is.
_LETTERS = {
    letter: (kind, f"{sign}{digit}")
    for kind, sign, first, letters in (
        ("value", "", 0, "@ABCDEFGHI"),
        ("value", "-", 1, "abcdefghi"),
        ("difference", "", 0, "%JKLMNOPQR"),
        ("difference", "-", 1, "jklmnopqr"),
        ("count", "", 1, "STUVWXYZs"),
    )
    for digit, letter in enumerate(letters, first)
}
_PLAIN = re.compile(r"[-+]?(?:\d+\.\d*(?:[Ee]\d+)?|\.?\d+)(?:[Ee][-+]\d+)?|\?")
_COMPRESSED = re.compile(r"[@%A-Za-s][\d.]*|[-+]?[\d.]+|\?")
_CALIBRATION = re.compile(r"(?i)\b(dark|reference) spectrum")
_MOST_POINTS = 10_000_000


def read_jcamp(path: Path) -> list[Scan]:
    """The spectrum of a file, or of each block but the dark and the reference of a compound one."""
    blocks = [b for b in _blocks(path.read_text("latin-1")) if {"XYDATA", "XYPOINTS"} & b.keys()]
    samples = [block for block in blocks if not _CALIBRATION.search(block["TITLE"])]
    return [_scan(block) for block in samples or blocks]


def _blocks(text: str) -> Iterator[Block]:
    """The records of each block that has its end. Labels lose their spaces and punctuation."""
    unfinished: list[Block] = []
    for record in re.split(r"(?m)^\W*?##", re.sub(r"\$\$.*", "", text))[1:]:
        label, _, value = record.partition("=")
        label = re.sub(r"[-\s/_]", "", label).upper()
        if label == "TITLE" or not (unfinished or label == "END"):
            unfinished.append({"TITLE": ""})
        if label != "END":
            unfinished[-1][label] = value.strip()
        elif unfinished:
            yield unfinished.pop()
    # Some programs never close the block that only links the others.
    if any(block.get("DATATYPE", "").upper() != "LINK" for block in unfinished):
        raise ValueError("it has no ##END")


def _scan(block: Block) -> Scan:
    def number(label: str, default: float | None = None) -> float:
        if not block.get(label) and default is None:
            raise ValueError(f"it has no ##{label}")
        return as_number(block.get(label) or str(default))

    count = int(number("NPOINTS", 0))
    form, _, table = (block.get("XYDATA") or block["XYPOINTS"]).partition("\n")
    if "++" in form:
        y = _ordinates(table, count)
        x = np.linspace(number("FIRSTX"), number("LASTX"), len(y))
    else:
        x, y = _pairs(table, count)
        x = x * number("XFACTOR", 1)
    if count and len(y) != count:
        raise ValueError(f"it has {len(y)} of its {count} points")
    units = block.get("YUNITS", "yarb"), block.get("XUNITS", "")
    return spelled_scan(x, y * number("YFACTOR", 1), *units)


def _with_points(table: str) -> str:
    """The table, had its commas between digits been decimal marks."""
    return table if "." in table else re.sub(r"(?<=\d),(?=\d)", ".", table)


def _pairs(table: str, count: int) -> Floats:
    """Positions and values, shape (2, points). A comma may part numbers or be a decimal mark."""
    cells = _PLAIN.findall(table)
    if len(cells) != 2 * count if count else re.search(r"\d,\d+[,;]\s*-?\d+,\d+\s*\n", table):
        cells = _PLAIN.findall(_with_points(table))
    return np.array([cell.replace("?", "nan") for cell in cells], float).reshape(-1, 2).T


def _ordinates(table: str, count: int) -> Floats:
    """The values of lines that each start with a position."""
    values = _decoded(table)
    return np.array(values if count in (0, len(values)) else _decoded(_with_points(table)))


def _decoded(table: str) -> list[float]:
    # An E is an exponent only where no other letter shows that the numbers are compressed.
    is_plain = not re.search(r"[@%A-Za-s]", _PLAIN.sub("", table))
    values: list[float] = []
    ended_in_difference = False
    for line in table.splitlines():
        if not (cells := (_PLAIN if is_plain else _COMPRESSED).findall(line)[1:]):
            continue
        own, repeats_last = _expanded(cells), ended_in_difference
        if len(values) + len(own) > _MOST_POINTS:
            raise ValueError(f"it has over {_MOST_POINTS:,} points")
        # A line that holds nothing but its check is often written wrongly.
        if repeats_last and len(own) > 1 and abs(own[0] - values[-1]) > 1:
            raise ValueError("its values fail their own check")
        values += own[repeats_last:]
        kinds = [kind for cell in cells if (kind := _kind(cell)[0]) != "count"]
        ended_in_difference = kinds[-1] == "difference"
    return values


def _expanded(cells: list[str]) -> list[float]:
    """A line's values. A count repeats the last value or difference, which it includes."""
    values: list[float] = []
    step = 0.0
    for kind, number in map(_kind, cells):
        if kind == "value":
            values.append(number)
            step = 0
        elif kind == "difference":
            values.append(values[-1] + (step := number))
        elif len(values) + number <= _MOST_POINTS:
            values += (values[-1] + step * np.arange(1, number)).tolist()
    return values


def _kind(cell: str) -> tuple[str, float]:
    kind, start = _LETTERS.get(cell[0], ("value", cell[0].replace("?", "nan")))
    return kind, float(start + cell[1:])
