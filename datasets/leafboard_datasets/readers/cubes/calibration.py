"""Turn a camera's counts into reflectance, by Equation 1 of Benmouna et al. 2022."""

import mmap
import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.cubes.opening import open_companion


class Calibrated:
    """A cube's values, read a row at a time: (raw - dark) / (white - dark), given a white.

    A value is NaN where the cube has no data, and where the white is no brighter than the dark.
    """

    def __init__(self, cube: Cube, white: Path | None, dark: Path | None) -> None:
        if dark and not white:
            raise DataError(f"{cube.path.name} has a dark reference and no white. Pass --white.")
        self._cube = cube
        self._white = _reference(white, "--white", cube) if white else None
        self._dark = _reference(dark, "--dark", cube) if dark else None

    def row(self, i: int | tuple[slice, ...]) -> NDArray[np.float64]:
        """One row of pixels, shape (columns, bands); or a window of rows and columns."""
        values = self._cube.scaled(self._cube.values[i])
        if self._white is None:
            return values
        dark = 0.0 if self._dark is None else self._dark[i].astype(np.float64)
        span = self._white[i].astype(np.float64) - dark
        return np.asarray((values - dark) / np.where(span > 0, span, np.nan))

    def release(self) -> None:
        """Let go of the mapped pages that were read, which would add up to the whole file."""
        owner: object
        for owner in (self._cube.values, self._white, self._dark):
            while isinstance(owner, np.ndarray):
                owner = owner.base
            # What the caller mapped for writing may hold changes that its file lacks.
            if isinstance(owner, mmap.mmap) and os.name == "posix" and memoryview(owner).readonly:
                owner.madvise(mmap.MADV_DONTNEED)


def _reference(path: Path, flag: str, cube: Cube) -> NDArray[np.float64]:
    """A reference for each pixel of the cube.

    One of the cube's size is taken pixel by pixel. One of its width is a line scanner's, and is
    averaged for each column of the sensor. Any other is averaged to one spectrum.
    """
    reference, shape = open_companion(path, flag), cube.values.shape
    values = reference.values
    values = values if values.ndim == 3 else np.atleast_1d(values.squeeze())
    if values.shape[-1] != shape[-1]:
        raise DataError(
            f"{path.name} ({flag}) has {values.shape[-1]} bands, and {cube.path.name} has "
            f"{shape[-1]}. Give a reference that was taken with the same settings."
        )
    if values.shape != shape:
        kept = 2 if values.shape[-2:] == shape[-2:] else 1
        values = values.mean(axis=tuple(range(values.ndim - kept)), dtype=np.float64)
    if np.any(reference.gain != 1) or np.any(reference.offset):
        values = reference.scaled(values)
    return np.broadcast_to(values, shape)
