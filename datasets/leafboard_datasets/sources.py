"""Pick the reader for a file or a folder."""

import os
from pathlib import Path

from leafboard_datasets import variables
from leafboard_datasets.built_in import BUILT_IN
from leafboard_datasets.cubes import envi
from leafboard_datasets.cubes.cube import Cube, cube_in
from leafboard_datasets.cubes.files import SUFFIXES as CUBE_SUFFIXES
from leafboard_datasets.cubes.sampling import Sampling
from leafboard_datasets.cubes.scenes import read_cube, read_cubes
from leafboard_datasets.delimited import read_delimited
from leafboard_datasets.errors import DataError
from leafboard_datasets.files import read_file, read_listed
from leafboard_datasets.folder import read_folder
from leafboard_datasets.instruments.formats import is_instrument_file
from leafboard_datasets.manifest import Manifest, as_manifest
from leafboard_datasets.names import listed, suggestion
from leafboard_datasets.photographs.photo import has_photo_suffix
from leafboard_datasets.table import Table
from leafboard_datasets.tables.arrays import from_variables
from leafboard_datasets.tables.parquet import read_parquet

_WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
_OTHER_FORMATS = {
    "a binary table": ".feather .h5 .hdf5 .rds",
    "a pickle": ".pkl .pickle",
    "an archive": ".zip .tar .tgz .bz2 .xz .7z",
}


def read_path(
    source: str | os.PathLike[str], roles: dict[str, str], sheet: str | None, how: Sampling
) -> Table:
    """The table of a file or a folder. `roles` has any label, group, split and bands asked for."""
    path = _existing(source)
    found: Table | Cube | Manifest
    if path.is_dir():
        found = read_folder(path)
    elif isinstance(found := _open(path, roles.get("label"), sheet), Table):
        found = as_manifest(found, path.parent, roles)
    of_cubes = isinstance(found, Manifest) and found.paths()[0].suffix.lower() in CUBE_SUFFIXES
    has_sheets = of_cubes or path.suffix.lower() in (*_WORKBOOKS, ".npz", ".mat")
    is_cube = of_cubes or isinstance(found, Cube)
    check_unused(path.name, None if has_sheets else sheet, Sampling() if is_cube else how)
    if isinstance(found, Cube):
        return read_cube(found, how)
    if isinstance(found, Table):
        return found
    if of_cubes:
        return read_cubes(found, how, None if path.suffix.lower() in _WORKBOOKS else sheet)
    return read_listed(found)


def check_unused(source: str, sheet: str | None, how: Sampling) -> None:
    """Refuse the options that were given for a source that has no use for them."""
    if sheet is not None:
        raise DataError(f"--sheet is for workbooks, .npz and .mat files, and {source} is none.")
    for flag, value in vars(how).items():
        if value is not None:
            raise DataError(f"--{flag} is for cubes, and {source} is not one. Leave it out.")


def _existing(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if "://" in str(source):
        raise DataError(f"{source} is an address. Download the file and give its path.")
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*")]
        raise DataError(
            f"There is no file {path}.{suggestion(path.name, [*BUILT_IN, *beside])} "
            f"Built-in datasets: {listed(list(BUILT_IN))}."
        )
    return path


def _open(path: Path, label: str | None, sheet: str | None) -> Table | Cube:
    suffix = path.suffix.lower()
    if suffix in _WORKBOOKS:
        from leafboard_datasets.tables.workbook import read_workbook

        return read_workbook(path, label, sheet)
    if suffix in (".parquet", ".pq"):
        return read_parquet(path)
    if suffix in variables.SUFFIXES:
        arrays = variables.read_variables(path)
        name = variables.main_array(path, arrays, sheet)
        return (cube_in if arrays[name].ndim == 3 else from_variables)(path, arrays, name)
    if suffix in envi.SUFFIXES:
        return envi.read_envi(path)
    if is_instrument_file(path) or has_photo_suffix(path):
        return read_file(path)
    for kind, suffixes in _OTHER_FORMATS.items():
        if suffix in suffixes.split():
            raise DataError(
                f"{path.name} is {kind}, which cannot be read. Save the spectra as one CSV, Excel "
                "or Parquet table, with a sample in each row."
            )
    return read_delimited(path, label)
