"""Open a hyperspectral cube, whatever its format."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.arrays import Floats
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.readers.arrays.variables import Variables, axis_name


@dataclass(frozen=True, eq=False)
class Cube:
    """An image with a spectrum in each pixel.

    Attributes:
        path: Its file.
        values: Shape (rows, columns, bands), as stored, and memory-mapped where possible.
        axis: Each band's position, in the file's order. None where the file gives none.
        bad_bands: The indices of the bands that the file marks as bad.
        no_data: The value that stands for a missing one.
        class_names: For a mask, the name of each value from 0.
        placement: The lines of its ENVI header that place it on the ground, by name.
        gain: What to multiply a stored value by, perhaps for each band. `offset` is then added.
        spectra_names: For a spectral library, whose one column is no image, each row's name.
        unit: Of the axis, if the file gives it.
        notes: What the reader decided, a sentence each.
    """

    path: Path
    values: NDArray[Any]
    axis: NDArray[np.float64] | None = None
    bad_bands: list[int] = field(default_factory=list)
    no_data: float | None = None
    class_names: list[str] = field(default_factory=list)
    placement: dict[str, str] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    gain: Floats | float = 1
    offset: Floats | float = 0
    spectra_names: list[str] | None = None
    unit: str | None = None

    def scaled(self, stored: NDArray[Any]) -> NDArray[np.float64]:
        """Stored values (..., bands) as what they stand for, with NaN where they are missing."""
        values = np.array(stored, dtype=np.float64)
        if self.no_data is not None:
            values[stored == self.no_data] = np.nan
        if np.any(self.gain != 1) or np.any(self.offset):
            values = values * self.gain + self.offset
        return values


def cube_in(path: Path, variables: Variables, name: str) -> Cube:
    """The cube with this name. Its bands are its last dimension, unless its axis says otherwise."""
    values, along = variables[name], axis_name(variables)
    if along is None:
        return Cube(path, values)
    # Through text, so that a single-precision 400.1 stays 400.1.
    axis = variables[along].ravel().astype(str).astype(np.float64)
    if len(axis) not in values.shape:
        raise DataError(
            f'{path.name}: "{along}" has {len(axis)} values, which does not fit "{name}" '
            f"{values.shape}. Save one value for each band."
        )
    last = values.shape[-1] == len(axis)
    return Cube(
        path, values if last else np.moveaxis(values, values.shape.index(len(axis)), -1), axis
    )
