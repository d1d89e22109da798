"""Read the export that every spectrometer has: text with a position and a value on each line."""

import re
from collections.abc import Collection
from pathlib import Path

import numpy as np

from leafboard_datasets.core.arrays import Floats
from leafboard_datasets.core.bands import is_even, is_ordered, unit_in
from leafboard_datasets.core.decoding import decoded
from leafboard_datasets.core.wording import key
from leafboard_datasets.readers.instruments.scan import Scan, spelled_scan

_FEWEST_BANDS = 10
_HEAD_BYTES = 20_000
_NUMBER = r"[-+]?(?:\d+(?:{0}\d*)?|{0}\d+)(?:[eE][-+]?\d+)?"
_LINE = r'[ \t"]*{0}{1}+(?:{0}|(?i:nan?))[ \t;,"]*\n+'
# By decimal mark. A comma comes first, since "400,5;2,5" holds no line of the other form.
_LINES = {
    mark: _LINE.format(_NUMBER.format(re.escape(mark)), between)
    for mark, between in ((".", r'[ \t;,|"]'), (",", r'(?:[ \t;|"]|(?<="),)'))
}
_STARTS = {mark: re.compile(f"(?m)^(?:{line}){{{_FEWEST_BANDS}}}") for mark, line in _LINES.items()}
_WORDS = re.compile(r"[^-+.,;|\"\s\deEnNaA]")


def has_two_columns(path: Path) -> bool:
    """Whether a file begins with an ordered axis and a value beside it, below any header."""
    with path.open("rb") as file:
        text = _as_lines(file.read(_HEAD_BYTES))
    return _start(text) is not None


def is_one_spectrum(path: Path, roles: Collection[str]) -> bool:
    """Whether a file is that and no table: its axis is even, and no role heads a column."""
    with path.open("rb") as file:
        text = _as_lines(file.read(_HEAD_BYTES))
    if (found := _start(text)) is None or not is_even(_first_axis(text, *found)):
        return False
    names = re.split(r"[,;\t|]", text[: found[0]].strip().rpartition("\n")[2])
    return not {*map(key, names)} & {*map(key, roles)}


def read_two_columns(path: Path) -> list[Scan]:
    """The spectrum between any header and footer."""
    text = _as_lines(path.read_bytes())
    if (found := _start(text)) is None:
        raise ValueError("it has no two columns of numbers")
    start, mark = found
    word = _WORDS.search(text, start)
    end = text.rfind("\n", 0, word.start()) if word else len(text)
    if word and re.search(f"(?m)^{_LINES[mark]}", text[end:]):
        line = text[end:].strip().partition("\n")[0]
        raise ValueError(f"its numbers go on after {line[:40]!r}")
    axis, values = _numbers(text[start:end], mark)
    return [spelled_scan(axis, values, "values", unit_in(text[:start]) or "")]


def _as_lines(data: bytes) -> str:
    return decoded(data).replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a") + "\n"


def _start(text: str) -> tuple[int, str] | None:
    """Where the first run of such lines begins, and its decimal mark."""
    for mark, pattern in _STARTS.items():
        if found := pattern.search(text):
            start = found.start()
            # A line that the other mark reads otherwise, such as "400,5", would be passed over.
            if mark == "." and (other := _STARTS[","].search(text)) and other.start() < start:
                continue
            return (start, mark) if is_ordered(_first_axis(text, start, mark)) else None
    return None


def _first_axis(text: str, start: int, mark: str) -> Floats:
    lines = _STARTS[mark].match(text, start)
    return np.asarray(_numbers(lines[0] if lines else "", mark)[0])


def _numbers(lines: str, mark: str) -> Floats:
    """Positions and values, shape (2, bands)."""
    if mark == ",":
        lines = lines.replace('","', " ").replace(",", ".")
    spaced = lines.translate(str.maketrans(',;|"', "    ")).replace("NA", "nan")
    return np.loadtxt(spaced.splitlines(), ndmin=2).T
