"""The datasets that have a name: they ship inside the package, or are downloaded once."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from importlib.resources import files

import numpy as np
import pandas as pd

from leafboard_datasets.builtin.tomato_sim import simulate
from leafboard_datasets.core.cache import cache_folder
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.in_memory import from_frame
from leafboard_datasets.readers.text.delimited import read_delimited


@dataclass(frozen=True)
class BuiltIn:
    """What a built-in dataset is, and who is owed credit for it."""

    description: str
    credit: str


BUILT_IN: Mapping[str, BuiltIn] = {
    "indian-pines": BuiltIn(
        description="1,600 AVIRIS pixels of 8 kinds of crop and cover in 33 fields, 200 bands",
        credit="Baumgardner, Biehl and Landgrebe 2015, doi:10.4231/R7RX991C, CC BY 3.0",
    ),
    "myrtle-rust": BuiltIn(
        description="680 leaf spectra of lemon myrtle in 3 classes, 201 bands; a download",
        credit="Heim et al. 2018, doi:10.1111/ppa.12830, MIT",
    ),
    "tomato-sim": BuiltIn(
        description="1,625 simulated patches of 400 leaves on 20 plants over 4 days, 327 bands",
        credit="made by leafboard; no evidence of any method's accuracy",
    ),
}


def read_built_in(name: str) -> Table:
    """The table of a name in `BUILT_IN`."""
    if name in DOWNLOADS:
        return read_download(name)
    if name == "tomato-sim":
        return replace(from_frame(simulate()), name=f"{name} (simulated)", source=name)
    resource = files(__package__) / "data" / f"{name}.npz"
    with resource.open("rb") as file, np.load(file, allow_pickle=False) as stored:
        frame = pd.DataFrame(stored["X"], columns=stored["axis"])
        frame = frame.assign(label=stored["labels"], group=stored["groups"])
    return replace(from_frame(frame), name=name, source=name)


@dataclass(frozen=True)
class Download:
    """A CSV file on the web, its checksum, and the column that holds its classes."""

    url: str
    sha256: str
    label: str


DOWNLOADS = {
    "myrtle-rust": Download(
        url="https://raw.githubusercontent.com/ReneHeim/RustIndex/"
        "1fdb220f3c3b8a8fb1daf0fc3dd322938e2d6e23/data/data.wo.out.binned.cut.csv",
        sha256="0b155cb687c7618fbdae95fabce23f81867978cc9b0c49696f406ecddb6dabba",
        label="Type",
    ),
}


def read_download(name: str) -> Table:
    """The table of a name in `DOWNLOADS`."""
    import pooch

    download = DOWNLOADS[name]
    path = cache_folder() / "downloads" / f"{name}.csv"
    try:
        pooch.retrieve(download.url, f"sha256:{download.sha256}", path.name, path.parent)
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        raise DataError(
            f"Cannot download {name} ({cause}). Try again, or save {download.url} as {path}."
        ) from error
    table = read_delimited(path, Reading.of({"label": download.label}))
    return replace(table, source=name, label=table.named(download.label)[0])
