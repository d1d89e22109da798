"""Read the named arrays of a NumPy or MATLAB file. Nothing is unpickled."""

import math
import re
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.core.limits import check_file, check_size
from leafboard_datasets.core.wording import key, listed, quoted, suggestion
from leafboard_datasets.readers.arrays.matlab import read_matlab

SUFFIXES = (".npy", ".npz", ".mat")

Variables = Mapping[str, NDArray[Any]]

_ROLES = {
    "label": ("y", "labels", "class", "classes", "target"),
    "group": ("groups",),
    "split": ("splits",),
}
_AXIS = re.compile(r"wave.*|wvl?s?|wls?|wn|nm|lambda|bands?|x?axis(scale)?|(raman)?shift")


def read_variables(path: Path) -> Variables:
    """Each array by its name. The one array of a .npy file is memory-mapped, and called X."""
    suffix = path.suffix.lower()
    with reading(path, "a MATLAB file" if suffix == ".mat" else "a NumPy file"):
        if suffix == ".npy":
            with path.open("rb") as file:
                _check_plain(path, "X", _npy_header(file)[1])
            return {"X": np.lib.format.open_memmap(path, mode="r")}
        check_file(path)
        return read_matlab(path) if suffix == ".mat" else _read_npz(path)


def main_array(path: Path, variables: Variables, sheet: str | None) -> str:
    """The name of the spectra: as chosen, else the array of numbers that is plainly largest."""
    sizes = {n: a.size for n, a in variables.items() if a.ndim in (2, 3) and is_real(a) and a.size}
    found = sorted(sizes, key=sizes.__getitem__, reverse=True)
    if not found:
        raise DataError(
            f"{path.name} has no array of real numbers with two or three dimensions, only "
            f"{described(variables)}. Save the spectra as (samples, bands), or as a cube."
        )
    if sheet is not None and sheet not in found:
        raise DataError(
            f"{path.name} has no matrix or cube {quoted(sheet)} for --sheet."
            f"{suggestion(sheet, found)} It has {described(variables)}."
        )
    rivals = [name for name in found if 10 * sizes[name] > sizes[found[0]]]
    rivals = [name for name in rivals if role_called(name) is None] or rivals
    if sheet is None and len(rivals) > 1:
        raise DataError(
            f"{path.name} has several arrays that could be the spectra: "
            f"{described({name: variables[name] for name in rivals})}. Choose one with --sheet."
        )
    return sheet or rivals[0]


def role_called(name: str) -> str | None:
    """The role of a variable with this name."""
    return next((role for role, usual in _ROLES.items() if key(name) in (role, *usual)), None)


def axis_name(variables: Variables) -> str | None:
    """The vector of numbers that is named like a band axis."""
    vectors = (n for n, a in variables.items() if is_real(a) and a.squeeze().ndim == 1)
    return next((name for name in vectors if _AXIS.fullmatch(key(name))), None)


def is_real(array: NDArray[Any]) -> bool:
    """Whether the array holds real numbers."""
    return array.dtype.kind in "iuf"


def described(variables: Variables) -> str:
    """Names and shapes, for a message."""
    return listed([f"{name} {array.shape}" for name, array in variables.items()])


def _read_npz(path: Path) -> Variables:
    cells = 0
    with zipfile.ZipFile(path) as archive:
        for member in archive.namelist():
            with archive.open(member) as file:
                shape, dtype = _npy_header(file)
            _check_plain(path, member.removesuffix(".npy"), dtype)
            cells += math.prod(shape)
    check_size(path.name, cells)
    with np.load(path, allow_pickle=False) as stored:
        return dict(stored)


def _npy_header(file: Any) -> tuple[tuple[int, ...], np.dtype[Any]]:
    npy = np.lib.format
    first = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first else npy.read_array_header_2_0)(file)
    return shape, dtype


def _check_plain(path: Path, name: str, dtype: np.dtype[Any]) -> None:
    if dtype.hasobject:
        raise DataError(
            f"{path.name} stores {quoted(name)} as pickled objects, which can run code and are "
            "never loaded. Save it with .astype(str) or .astype(float)."
        )
