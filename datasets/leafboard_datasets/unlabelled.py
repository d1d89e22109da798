"""Open data to be classified. No column gets a role, so no row is left out."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard_datasets.columns.features import Features, choose_features, find_column
from leafboard_datasets.columns.gaps import check_readable
from leafboard_datasets.core.arrays import Floats
from leafboard_datasets.core.bands import band_columns, families, is_numbered, unit_in
from leafboard_datasets.core.dataset import Dataset
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, listed, quoted, suggestion
from leafboard_datasets.loading import read_table
from leafboard_datasets.readers.arrays.variables import is_real
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.cubes.opening import cube_at
from leafboard_datasets.readers.cubes.strips import Strips
from leafboard_datasets.readers.in_memory import from_frame, from_spectra


class NewRows:
    """A table to be classified. Its `source`, `notes` and `photos` are the `Table`'s."""

    def __init__(self, table: Table, how: Reading) -> None:
        self.source, self.notes, self.photos = table.source, list(table.notes), table.photos
        self._table, self._how, self._bands = table, how, how.bands or table.bands
        self._every = np.ones(len(table.rows), dtype=bool)
        self._features, self._used = Features([]), list[int]()

    @property
    def source_axis(self) -> Floats:
        """The axis of `spectra`, in the order of the table's columns. Empty without any."""
        if not (self._bands or families(self._table.headers)):
            return np.empty(0)
        return self.spectra()[1][np.argsort(self._features.columns)]

    @property
    def unit(self) -> str | None:
        """That of the axis of `spectra`, if the table gives it."""
        found = families(self._table.headers)
        return self._table.unit or (unit_in(self._table.headers[min(found[0])]) if found else None)

    def spectra(self) -> tuple[Floats, Floats]:
        """The values (rows, bands), with NaN where a cell is empty; and their ascending axis."""
        table = self._table
        taken = [j for name in self._how.columns.values() for j in table.named(name)]
        features = choose_features(table, self._bands, taken)
        if features.axis is None:
            raise DataError(
                f"The model takes spectra, and {table.source} has {features.describe(table)}. Head "
                "each band's column with its position, or name them with --bands FIRST:LAST."
            )
        values = self._values(features)
        # A band that no row has is a gap in the axis, not a cell to fill.
        measured = np.asarray(~np.isnan(values).all(axis=0))
        if not measured.any():
            raise DataError(f"{table.source} has no values in its bands. Export it again.")
        self._features = Features(list(compress(features.columns, measured)))
        return values if measured.all() else values[:, measured], features.axis[measured]

    def features(self, names: Sequence[str]) -> Floats:
        """The values (rows, names) of the columns with these names, or of an array's columns."""
        table = self._table
        if not (missing := [name for name in names if not table.named(name)]):
            return self._values(Features([find_column(table, n, "the model") for n in names]))
        if len(missing) == len(names) and (self._bands or all(map(str.isdecimal, table.headers))):
            whole = f"{table.headers[0]}:{table.headers[-1]}"
            found = choose_features(table, self._bands or whole, ())
            if found.axis is not None and is_numbered(found.axis) and len(found.axis) == len(names):
                self.notes.append(f"Took the unnamed columns to be {listed(names)}.")
                return self._values(found)
        raise DataError(
            f"{table.source} lacks {counted(len(missing), 'feature')} of the model's: "
            f"{listed([quoted(name) for name in missing])}.{suggestion(missing[0], table.headers)} "
            "Name the columns as in the training data."
        )

    def check_readable(self, values: Floats, needed: NDArray[Any]) -> None:
        """Refuse a cell that is no number, in the `needed` columns of the values last given."""
        unreadable = np.isinf(values) & np.isin(range(values.shape[1]), needed)
        check_readable(self._table, self._features, self._every, unreadable)

    def facts(self, reserved: Collection[str]) -> dict[str, Any]:
        """Where each row came from, and its other cells, under names that are not `reserved`."""
        table, rows = self._table, range(len(self._every))
        facts: dict[str, Any] = {
            "sample": np.array(rows) if table.positions is None else table.positions,
            "source": [table.row_name(row) for row in rows],
        }
        for j in sorted(
            set(range(len(table.headers))) - {*self._used, *band_columns(table.headers)}
        ):
            name = table.title(j)
            while name in facts or name in reserved:
                name = f"input_{name}"
            facts[name] = table.text(j)
        return facts

    def _values(self, features: Features) -> Floats:
        self._features, self._used = features, features.columns
        return self._table.numbers(features.columns, self._every)


def open_unlabelled(source: Any, roles: Mapping[str, str], **options: Any) -> NewRows | Strips:
    """A cube's strips, or the rows of any other source of `load`, whose options it takes.

    `roles` names the columns that were the label, group and split in training.
    """
    named = {role: roles.get(role) for role in ("label", "group", "split")}
    how, cube = Reading.of(options | named), None
    if isinstance(source, Dataset):
        how.refuse_unused("the Dataset")
        return NewRows(_from_dataset(source), how)
    if isinstance(source, str | os.PathLike):
        cube = cube_at(Path(source).expanduser(), how.sheet)
    elif isinstance(source, np.ndarray) and source.ndim == 3 and source.size and is_real(source):
        masked = isinstance(source, np.ma.MaskedArray)
        cube = Cube(Path("X"), np.ma.filled(source.astype(float), np.nan) if masked else source)
    if cube is None:
        table = read_table(source, how)
        return NewRows(table, how.but(bands=None) if how.layout == "long" else how)
    strips = Strips(cube, how)
    if how.bands is not None:
        # The bands that "FIRST:LAST" picks in training, where the cube is a table.
        table = from_spectra(strips.source, pd.DataFrame(), strips.axis[None], strips.axis)
        strips.keep_bands(choose_features(table, how.bands, taken=()).columns)
    return strips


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
    return replace(table, positions=dataset.samples, unit=dataset.unit)
