"""Where `fit` and `predict` write. They replace their own earlier files, and no others."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
import pyarrow as pa
from pyarrow import csv

from leafboard.errors import StudyError
from leafboard.report.export import defused
from leafboard.saved.archive import read_header
from leafboard.saved.tally import OWN_COLUMNS
from leafboard.store.files import replacing

MAP_MARK = "class map from leafboard predict"


class MapFiles(NamedTuple):
    """The files of a class map."""

    picture: Path
    header: Path
    data: Path


def claim_model(path: Path) -> None:
    """Refuse a path that a model may not be written to."""
    _claim(path, "fit", lambda: read_header(path) is not None)


def claim_table(path: Path, inputs: Iterable[Any]) -> None:
    """Refuse a path that predictions may not be written to."""
    if path.suffix.lower() != ".csv":
        raise StudyError(f"--out {path} must end in .csv. A cube's maps are written beside it.")
    # A spreadsheet drops these quotes, so a table that someone has worked on is not ours.
    columns = ",".join(f'"{name}"' for name in OWN_COLUMNS).encode()
    _claim(path, "predict", lambda: _marked(path, b'"sample",', columns), inputs)


def claim_map(table: Path, inputs: Iterable[Any]) -> MapFiles:
    """The files of the map beside a table. Not its own stem: that may well be the cube's."""
    files = MapFiles(*(table.with_name(f"{table.stem}-map.{end}") for end in ("png", "hdr", "img")))
    mark = MAP_MARK.encode()
    _claim(files.picture, "predict", lambda: _marked(files.picture, b"\x89PNG", mark), inputs)
    for path in (files.header, files.data):
        _claim(path, "predict", lambda: _marked(files.header, b"ENVI", mark), inputs)
    return files


def write_table(table: pd.DataFrame, path: Path) -> None:
    """Write predictions. Arrow does it in a tenth of pandas's time, which a cube needs."""
    path.parent.mkdir(parents=True, exist_ok=True)
    as_text = table.assign(predicted=table["predicted"].cat.rename_categories(str))
    with replacing(path) as file:
        csv.write_csv(pa.Table.from_pandas(defused(as_text), preserve_index=False), file)


def _claim(
    path: Path, command: str, is_ours: Callable[[], bool], inputs: Iterable[Any] = ()
) -> None:
    if path.exists():
        read = (Path(file).expanduser() for file in inputs if isinstance(file, str | os.PathLike))
        if any(file.exists() and file.samefile(path) for file in read):
            raise StudyError(f"{path} is an input, and would be replaced. Choose another --out.")
        if not path.is_file() or (path.stat().st_size and not is_ours()):
            raise StudyError(
                f"{path} exists, and is not from `leafboard {command}`. Choose another --out."
            )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise StudyError(f"{folder} is no folder that can be written to. Choose another --out.")


def _marked(path: Path, start: bytes, mark: bytes) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        head = file.read(2**20)
    return head.startswith(start) and mark in head
