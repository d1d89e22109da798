"""Read the variables of a MATLAB file, PLS_Toolbox's DataSets among them."""

import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.limits import check_size

# Each of these has a row for the samples and one for the bands, with a value and its name.
_OF_A_DATASET = {"axis": ("axisscale", 1), "class": ("class", 0), "name": ("label", 0)}


def read_matlab(path: Path) -> dict[str, NDArray[Any]]:
    """Each array by its name. A string or an object, which cannot be read, is an empty value."""
    from pymatreader import read_mat

    with suppress(TypeError):  # SciPy cannot list a file that holds one.
        check_size(path.name, _cells(path))
    with warnings.catch_warnings(action="ignore"):
        return dict(flattened(read_mat(path)))


def flattened(struct: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, NDArray[Any]]]:
    """A struct's fields count as variables. They keep its name unless it is alone in the file."""
    named = {name: value for name, value in struct.items() if not name.startswith("__")}
    for name, value in named.items():
        if isinstance(value, dict) and {"data", "axisscale", "class"} <= value.keys():
            yield from _dataset(prefix + name, value)
        elif isinstance(value, dict):
            yield from flattened(value, prefix if len(named) == 1 else f"{prefix}{name}.")
        elif isinstance(value, list):
            cells = (cell if np.isscalar(cell) else None for cell in value)
            yield prefix + name, np.fromiter(cells, dtype=object)
        else:
            yield prefix + name, np.asarray(value)


def _dataset(name: str, fields: Mapping[str, Any]) -> Iterator[tuple[str, NDArray[Any]]]:
    yield name, np.asarray(fields["data"])
    for title, (field, row) in _OF_A_DATASET.items():
        cell = fields[field][row][0] if len(fields.get(field, ())) > row else []
        # Where there are several sets of classes or axes, the first.
        first = cell[0] if isinstance(cell, list) and cell and np.ndim(cell[0]) else cell
        if np.size(first):
            yield f"{name}.{title}", np.asarray(first)


def _cells(path: Path) -> int:
    import h5py
    from scipy.io import whosmat

    if not h5py.is_hdf5(path):
        return sum(math.prod(shape) for _, shape, _ in whosmat(path))
    sizes: list[int] = []
    with h5py.File(path) as file:
        file.visititems(lambda _, item: sizes.append(getattr(item, "size", 0)))
    return sum(sizes)
