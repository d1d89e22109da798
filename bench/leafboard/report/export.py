"""Writing tables as CSV files that are safe to open in a spreadsheet."""

import re
from typing import Any

import pandas as pd

# A spreadsheet runs text that starts like a formula. A plain signed number is harmless.
_FORMULA = re.compile(r"(?![+-]\d*\.?\d+\Z)\s*[=+\-@]")


def as_csv(table: pd.DataFrame) -> bytes:
    """The file for `table`, with an apostrophe before any text that would run as a formula."""
    return defused(table).to_csv(index=False, lineterminator="\n").encode()


def defused(table: pd.DataFrame) -> pd.DataFrame:
    """The table with that apostrophe, in its cells and in its header."""
    texts = table.select_dtypes(exclude=["number", "bool", "boolean"]).items()
    quoted = {
        str(name): column.map(_as_text)
        for name, column in texts
        if any(_as_text(value) is not value for value in column.unique())
    }
    return table.assign(**quoted).rename(columns=_as_text)


def _as_text(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value
