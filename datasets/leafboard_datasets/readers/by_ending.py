"""The one table that picks a reader for a file, and what follows from a folder or a manifest."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import measurements, path_column
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import key, quoted
from leafboard_datasets.readers.arrays import r, variables
from leafboard_datasets.readers.arrays.matrix import from_variables
from leafboard_datasets.readers.arrays.parquet import read_parquet
from leafboard_datasets.readers.arrays.parts import with_parts_joined
from leafboard_datasets.readers.cubes import envi
from leafboard_datasets.readers.cubes.cube import Cube, cube_in
from leafboard_datasets.readers.cubes.opening import may_be_cube
from leafboard_datasets.readers.cubes.scenes import read_cube, read_cubes
from leafboard_datasets.readers.cubes.tiff import is_tiff_cube, read_tiff
from leafboard_datasets.readers.folders.sample_files import read_file, read_listed
from leafboard_datasets.readers.folders.tree import read_folder
from leafboard_datasets.readers.instruments.formats import format_of, is_instrument_file
from leafboard_datasets.readers.instruments.two_columns import is_one_spectrum
from leafboard_datasets.readers.manifest import Manifest, with_one_hot_label
from leafboard_datasets.readers.photographs.photo import has_photo_suffix
from leafboard_datasets.readers.text.archives import read_arff, read_ts
from leafboard_datasets.readers.text.delimited import read_delimited

_PARQUET = (".parquet", ".pq")
_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")


class Reader(NamedTuple):
    """Which files a reader takes, the reader, and whether `--sheet` chooses within such a file."""

    takes: Callable[[Path], bool]
    read: Callable[[Path, Reading], Table | Cube]
    has_sheets: bool = False


def _ending(*endings: str) -> Callable[[Path], bool]:
    return lambda path: path.suffix.lower() in endings


def _read_workbook(path: Path, how: Reading | None) -> Table:
    from leafboard_datasets.readers.text.workbook import read_workbook

    return read_workbook(path, how)


def _read_arrays(path: Path, how: Reading) -> Table | Cube:
    arrays = variables.read_variables(path)
    arrays = with_parts_joined(arrays) if how.sheet is None else arrays
    name = variables.main_array(path, arrays, how.sheet)
    return (cube_in if arrays[name].ndim == 3 else from_variables)(path, arrays, name)


def _read_envi(path: Path, how: Reading) -> Table | Cube:
    cube = envi.read_envi(path)
    return cube if cube.spectra_names is None else envi.library_table(cube)


def _read_text(path: Path, how: Reading) -> Table:
    names = {*how.columns.values(), "label"}
    alone = how.layout is None and is_one_spectrum(path, names)
    return read_file(path) if alone else read_delimited(path, how)


def _refused(kind: str, *endings: str) -> Reader:
    def refuse(path: Path, how: Reading) -> Table:
        raise DataError(
            f"{path.name} is {kind}, which cannot be read. Save the spectra as one CSV, Excel "
            "or Parquet table, with a sample in each row."
        )

    return Reader(_ending(*endings), refuse)


READERS = (
    Reader(Path.is_dir, lambda path, _: read_folder(path)),
    Reader(_ending(*_WORKBOOKS), _read_workbook, has_sheets=True),
    Reader(_ending(*_PARQUET), lambda path, _: read_parquet(path)),
    Reader(_ending(".npy"), _read_arrays),
    Reader(_ending(".npz", ".mat"), _read_arrays, has_sheets=True),
    Reader(_ending(*r.SUFFIXES), lambda path, how: r.read_r(path, how.sheet), has_sheets=True),
    Reader(_ending(".arff"), lambda path, _: read_arff(path)),
    Reader(_ending(".ts"), lambda path, _: read_ts(path)),
    Reader(envi.is_envi, _read_envi),
    Reader(is_tiff_cube, lambda path, _: read_tiff(path)),
    Reader(is_instrument_file, lambda path, _: read_file(path)),
    Reader(has_photo_suffix, lambda path, _: read_file(path)),
    _refused("a binary table", ".feather", ".h5", ".hdf5"),
    _refused("a pickle", ".pkl", ".pickle"),
    _refused("an archive", ".zip", ".tar", ".tgz", ".bz2", ".xz", ".7z"),
    Reader(Path.exists, _read_text),
)
"""The first that takes a path reads it."""


def read_facts(path: Path) -> Table:
    """A table of ids and labels."""
    if path.suffix.lower() in _PARQUET:
        return read_parquet(path)
    return (_read_workbook if path.suffix.lower() in _WORKBOOKS else read_delimited)(path, None)


def read_path(path: Path, how: Reading) -> Table:
    """The table of a file or a folder that exists."""
    reader = next(reader for reader in READERS if reader.takes(path))
    found: Table | Cube | Manifest = reader.read(path, how)
    if isinstance(found, Table) and not path.is_dir():
        found = _as_manifest(found, path.parent, how)
    of_cubes = isinstance(found, Manifest) and may_be_cube(found.paths()[0])
    how.refuse_unused(path.name, reader.has_sheets or of_cubes, of_cubes or isinstance(found, Cube))
    if isinstance(found, Cube):
        return read_cube(found, how)
    if isinstance(found, Table):
        return found
    if of_cubes:
        return read_cubes(found, how.but(sheet=None) if reader.read is _read_workbook else how)
    return read_listed(found)


def _as_manifest(table: Table, folder: Path, how: Reading) -> Manifest | Table:
    """The table as a list of files, unless it has measurements of its own to classify."""
    column = path_column(table.headers)
    if column is None or table.bands or table.photos is not None:
        return table
    names = [*how.columns.values(), *how.columns.get("group", "").split(",")]
    measured = measurements(table, [j for name in names for j in table.named(name)])
    if not measured:
        return Manifest(table, column, folder)
    cell = table.text(column)[0]
    if how.bands is None and (labelled := with_one_hot_label(table, measured)):
        listing = Manifest(labelled, column - sum(j < column for j in measured), folder)
        if listing.find(cell).is_file():
            return listing
    first = folder / cell.replace("\\", "/")
    of_photos = has_photo_suffix(first) and how.bands is None and first.is_file()
    readable = of_photos or format_of(first) or may_be_cube(first)
    if readable and "path" in key(table.headers[column]):
        return Manifest(table, column, folder)
    note = (
        f'To classify the photographs in {quoted(table.headers[column])}, call that column "path".'
    )
    return replace(table, notes=(*table.notes, note)) if of_photos else table
