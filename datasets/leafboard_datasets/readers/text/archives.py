"""Read the formats of Weka and of the time-series archives: ARFF and .ts."""

import io
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from leafboard_datasets.core.decoding import decoded
from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.core.limits import check_file
from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.in_memory import from_frame, from_spectra

_ATTRIBUTE = re.compile(r"""(?im)^\s*@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))\s*(\S+)""")


def read_arff(path: Path) -> Table:
    """The attributes as columns. The last nominal one is the class, as Weka has it."""
    with reading(path, "an ARFF file"):
        header, data = _parts(path, "%")
        found = _ATTRIBUTE.findall(header)
        names, kinds = ["".join(each[:3]) for each in found], [each[3].lower() for each in found]
        if "relational" in kinds or data.startswith("{"):
            raise DataError(f"{path.name} is a sparse or relational ARFF file. Save it as CSV.")
        quote = '"' if '"' in data and "'" not in data else "'"
        frame = pd.read_csv(
            io.StringIO(data),
            header=None,
            quotechar=quote,
            skipinitialspace=True,
            dtype=str,
            na_values="?",
            keep_default_na=False,
        )
        table = from_frame(frame.set_axis(names, axis=1), path.name)
    nominal = [j for j, kind in enumerate(kinds) if kind.startswith("{")]
    label = nominal[-1] if nominal else None
    return replace(table, name=path.stem, label=label, metadata=frozenset(nominal))


def read_ts(path: Path) -> Table:
    """Series of one channel and one length, each with any class after a colon."""
    with reading(path, "a .ts file"):
        header, data = _parts(path, "#")
        labelled = bool(re.search(r"(?im)^@(class|target)label\s+true", header))
        rows = [line.split(":") for line in data.splitlines() if line.strip()]
        series = [row[0].replace("?", "nan").split(",") for row in rows]
        if {*map(len, rows)} != {1 + labelled} or len({*map(len, series)}) > 1:
            raise DataError(
                f"{path.name} has several channels, time stamps or series of unequal length. "
                "Save one channel, with the same bands in every row."
            )
        facts = pd.DataFrame({"label": [row[1] for row in rows]} if labelled else {})
        X = np.array(series, float)
    return replace(from_spectra(path.name, facts, X, np.arange(X.shape[1]) + 1), name=path.stem)


def _parts(path: Path, comment: str) -> tuple[str, str]:
    """The text above and below "@data", without comments."""
    check_file(path)
    text = re.sub(rf"(?m)^\s*{comment}.*", "", decoded(path.read_bytes()).replace("\r", ""))
    parts = re.split(r"(?im)^\s*@data\s*$", text, maxsplit=1)
    if len(parts) == 1 or not parts[1].strip():
        raise ValueError('it has no values below a line "@data"')
    return parts[0], parts[1].strip()
