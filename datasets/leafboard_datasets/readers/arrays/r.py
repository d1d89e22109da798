"""Read R's .rds and .RData files, with no R code run."""

import warnings
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from leafboard_datasets.core.bands import parse_band
from leafboard_datasets.core.errors import reading
from leafboard_datasets.core.limits import check_file
from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.arrays.matlab import flattened
from leafboard_datasets.readers.arrays.matrix import from_variables
from leafboard_datasets.readers.arrays.variables import main_array
from leafboard_datasets.readers.in_memory import from_frame

SUFFIXES = (".rds", ".rdata", ".rda")


def read_r(path: Path, sheet: str | None) -> Table:
    """The data frame or the matrix that is plainly largest, or that `sheet` names."""
    import rdata

    frames: dict[int, pd.DataFrame] = {}

    def frame(columns: dict[str, Any], _: Any) -> Any:
        """One that holds a matrix of spectra counts as a list. Any other stands in as a matrix."""
        if any(np.ndim(column) != 1 for column in columns.values()):
            return columns
        table = pd.DataFrame(columns)
        stand_in = np.broadcast_to(0.0, table.shape)
        frames[id(stand_in)] = table
        return stand_in

    with reading(path, "an R file"), warnings.catch_warnings(action="ignore"):
        check_file(path)
        classes = {**rdata.conversion.DEFAULT_CLASS_MAP, "data.frame": frame}
        read = rdata.read_rds if path.suffix.lower() == ".rds" else rdata.read_rda
        found = read(path, constructor_dict=classes, default_encoding="utf8")
        variables = dict(flattened(_plain(found if read is rdata.read_rda else {"X": found})))
    name = main_array(path, variables, sheet)
    if id(variables[name]) in frames:
        return replace(from_frame(frames[id(variables[name])], path.name), name=path.stem)
    return from_variables(path, variables, name)


def _plain(objects: dict[Any, Any]) -> dict[str, Any]:
    """Lists and S4 objects as dicts, and the names of a matrix's columns as its axis."""
    plain: dict[str, Any] = {}
    for name, value in objects.items():
        parts = vars(value) if isinstance(value, SimpleNamespace) else value
        plain[str(name)] = _plain(parts) if isinstance(parts, dict) else value
        if len(getattr(value, "dims", ())) == 2 and value.dims[1] in value.coords:
            bands = [parse_band(str(title)) for title in value.coords[value.dims[1]].values]
            if all(bands):
                plain[f"{name}.axis"] = np.array([band.position for band in bands if band])
    return plain
