"""Read the named arrays of a NumPy or MATLAB file. Nothing is unpickled."""

import math
import re
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.core.limits import check_file, check_size
from leafboard_datasets.core.wording import key, listed, quoted, suggestion

SUFFIXES = (".npy", ".npz", ".mat")

Variables = Mapping[str, NDArray[Any]]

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
        return _read_matlab(path) if suffix == ".mat" else _read_npz(path)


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
    if sheet is None and len(rivals) > 1:
        raise DataError(
            f"{path.name} has several arrays that could be the spectra: "
            f"{described({name: variables[name] for name in rivals})}. Choose one with --sheet."
        )
    return sheet or found[0]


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


def _read_matlab(path: Path) -> Variables:
    from pymatreader import read_mat

    check_size(path.name, _matlab_cells(path))
    return dict(_flattened(read_mat(path), prefix=""))


def _matlab_cells(path: Path) -> int:
    import h5py
    from scipy.io import whosmat

    if not h5py.is_hdf5(path):
        return sum(math.prod(shape) for _, shape, _ in whosmat(path))
    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0)))
    return sum(sizes)


def _flattened(struct: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, NDArray[Any]]]:
    """A struct's fields count as variables. They keep its name unless it is alone in the file."""
    named = {name: value for name, value in struct.items() if not name.startswith("__")}
    for name, value in named.items():
        if isinstance(value, dict):
            yield from _flattened(value, prefix if len(named) == 1 else f"{prefix}{name}.")
        elif isinstance(value, list):
            cells = (cell if np.isscalar(cell) else None for cell in value)
            yield prefix + name, np.fromiter(cells, dtype=object)
        else:
            yield prefix + name, np.asarray(value)
