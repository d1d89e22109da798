"""Writing tables as CSV files that are safe to open in a spreadsheet."""

import re
from pathlib import Path

import pandas as pd

from leafboard.store.files import replacing

# A spreadsheet runs text that starts like a formula. A plain signed number is harmless.
_FORMULA = re.compile(r"(?![+-]\d*\.?\d+\Z)\s*[=+\-@]")


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write `table`, with an apostrophe before any text that would run as a formula."""
    quoted = {}
    for name, column in table.select_dtypes(exclude=["number", "bool", "boolean"]).items():
        if risky := [v for v in column.unique() if isinstance(v, str) and _FORMULA.match(v)]:
            quoted[str(name)] = column.replace({text: f"'{text}" for text in risky})
    with replacing(path) as file:
        table.assign(**quoted).to_csv(file, index=False, lineterminator="\n")
