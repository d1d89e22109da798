"""Turn cells into numbers or into text."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

EMPTY = ("", "na", "n/a", "nan", "null", "none", "?", "-", ".")
SPREADSHEET_ERROR = re.compile(r"#(DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|##+)")
LONGEST_NAME = 500

_MINUS = "\N{MINUS SIGN}"
_NUMBER = rf"^[-+{_MINUS}]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+{_MINUS}]?[0-9]+)?$"
_NUMBER_PATTERN = re.compile(_NUMBER)


def is_number(cell: str) -> bool:
    """Whether the text is a number, with either decimal mark."""
    return _NUMBER_PATTERN.match(cell) is not None


def as_number(cell: str) -> float:
    """The value of text that `is_number` accepts."""
    return float(cell.replace(",", ".").replace(_MINUS, "-"))


def decimal_mark(cells: Iterable[str]) -> str:
    """The decimal mark that most of these cells use.

    Where 987 stands beside 1,234 and nothing says otherwise, the comma may mark thousands. It is
    then no decimal mark, so those cells are refused and never read a thousand times too small.
    """
    numbers = [cell for cell in cells if is_number(cell)]
    commas = [cell for cell in numbers if "," in cell]
    if len(commas) <= sum("." in cell for cell in numbers):
        return "."
    grouped = all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in commas)
    return "." if grouped and any(re.fullmatch(r"-?\d{3}", cell) for cell in numbers) else ","


def to_numbers(cells: pa.Array, decimal: str) -> NDArray[np.float64]:
    """Correctly rounded values: NaN for an empty cell, infinity for one that is not a number."""
    if cells.type not in (pa.string(), pa.large_string()):
        return np.asarray(cells.to_numpy(zero_copy_only=False), dtype=np.float64)
    if decimal == ",":
        cells = pc.replace_substring(pc.replace_substring(cells, ".", "?"), ",", ".")
    with suppress(pa.ArrowInvalid):
        return np.asarray(cells.cast(pa.float64()))
    cells = pc.replace_substring(pc.utf8_trim_whitespace(cells), _MINUS, "-")
    readable = pc.match_substring_regex(cells, _NUMBER.replace(",", ""))
    empty = pc.is_in(pc.utf8_lower(cells), pa.array(EMPTY))
    return np.asarray(pc.if_else(readable, cells, pc.if_else(empty, "nan", "inf")).cast("float64"))


def to_text(values: pd.Series[Any], dtype: type = str) -> NDArray[np.str_]:
    """Values as a person would type them: 1.0 is "1", and a missing one is empty."""
    codes, distinct = pd.factorize(values)
    # A missing value has the code -1, which picks the last entry.
    texts = [*map(_typed, np.asarray(distinct, dtype=_scalars(values))), ""]
    # An array of strings gives every cell the room of the longest.
    kind: Any = object if max(map(len, texts)) > LONGEST_NAME else dtype
    return np.array(texts, kind)[codes]


def _scalars(values: pd.Series[Any]) -> type:
    # Widening a float32 would print 0.1 as 0.10000000149011612.
    return np.float32 if values.dtype == np.float32 else object


def _typed(value: object) -> str:
    if isinstance(value, float | np.floating) and float(value).is_integer():
        return str(int(value))
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return unicodedata.normalize("NFC", text).strip("\0").strip()
