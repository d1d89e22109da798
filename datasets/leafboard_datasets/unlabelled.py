"""Open data to be classified. No column gets a role, so no row is left out."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from leafboard_datasets.cubes.cube import Cube
from leafboard_datasets.cubes.files import cube_at
from leafboard_datasets.cubes.sampling import Sampling
from leafboard_datasets.cubes.strips import Strips
from leafboard_datasets.dataset import Dataset
from leafboard_datasets.in_memory import from_array, from_frame, from_spectra
from leafboard_datasets.loading import read_table
from leafboard_datasets.sources import check_unused
from leafboard_datasets.table import Table
from leafboard_datasets.variables import is_real


def open_unlabelled(
    source: Any, roles: dict[str, str], bands: str | None, sheet: str | None, how: Sampling
) -> Table | Strips:
    """A cube's strips, or the table of any other source of `load`.

    `roles` names the columns that were the label, group and split in training.
    """
    if isinstance(source, str | os.PathLike):
        cube = cube_at(Path(source).expanduser(), sheet)
        if cube is None:
            return read_table(source, roles, sheet, how)
    elif isinstance(source, np.ndarray) and source.ndim == 3 and source.size and is_real(source):
        masked = isinstance(source, np.ma.MaskedArray)
        cube = Cube(Path("X"), np.ma.filled(source.astype(float), np.nan) if masked else source)
    else:
        check_unused(f"the {type(source).__name__}", sheet, how)
        if isinstance(source, Dataset):
            return _from_dataset(source)
        return from_frame(source) if isinstance(source, pd.DataFrame) else from_array(source)
    return Strips(cube, how, bands)


def _from_dataset(dataset: Dataset) -> Table:
    known = {"label": dataset.labels, "group": dataset.groups}
    facts = pd.DataFrame({name: values for name, values in known.items() if values is not None})
    if dataset.photos is not None:
        names = [photo.name for photo in dataset.photos]
        table = from_frame(facts.assign(path=names), dataset.name)
        table = replace(table, photos=dataset.photos, place=names.__getitem__)
    elif dataset.axis is None:
        values = pd.DataFrame(dataset.X, columns=list(dataset.features))
        table = from_frame(pd.concat([facts, values], axis=1), dataset.name)
    else:
        table = from_spectra(dataset.name, facts, dataset.X, dataset.axis)
    return replace(table, positions=dataset.samples)
