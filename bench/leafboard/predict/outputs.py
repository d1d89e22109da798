"""Where `predict` writes. It replaces its own earlier files, and no others."""

import os
from collections.abc import Iterable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from leafboard.core.errors import StudyError
from leafboard.report.export import defused
from leafboard.store.ownership import Exports

MAP_MARK = "class map from leafboard predict"


class MapFiles(NamedTuple):
    """The files of a class map."""

    picture: Path
    header: Path
    data: Path


def claim_table(path: Path, inputs: Iterable[Any]) -> None:
    """Refuse a path that predictions may not be written to."""
    if path.suffix.lower() != ".csv":
        raise StudyError(f"--out {path} must end in .csv. A cube's maps are written beside it.")
    _claim(path, inputs)


def claim_map(table: Path, inputs: Iterable[Any]) -> MapFiles:
    """The files of the map beside a table. Not its own stem: that may well be the cube's."""
    files = MapFiles(*(table.with_name(f"{table.stem}-map.{end}") for end in ("png", "hdr", "img")))
    for path in files:
        _claim(path, inputs)
    return files


def writing(path: Path) -> AbstractContextManager[BinaryIO]:
    """A file of `predict`'s."""
    return Exports(path.parent, "predict").writing(path)


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write predictions. Arrow does it in a tenth of pandas's time, which a cube needs."""
    as_text = table.assign(predicted=table["predicted"].cat.rename_categories(str))
    with writing(path) as file:
        csv.write_csv(pa.Table.from_pandas(defused(as_text), preserve_index=False), file)


def _claim(path: Path, inputs: Iterable[Any]) -> None:
    read = (Path(file).expanduser() for file in inputs if isinstance(file, str | os.PathLike))
    if path.exists() and any(file.exists() and file.samefile(path) for file in read):
        raise StudyError(f"{path} is an input, and would be replaced. Choose another --out.")
    Exports(path.parent, "predict").claim(path)
