"""Go through a whole cube, a strip at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Reading
from leafboard_datasets.readers.cubes.calibration import Calibrated
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.cubes.masks import read_regions, whole_image
from leafboard_datasets.readers.cubes.sampling import (
    check_pixels,
    good_bands,
    ndvi,
    patch_means,
    whole_tiles,
)

_CELLS_AT_ONCE = 1_000_000


class Strip(NamedTuple):
    """The wanted samples of a strip: their numbers in the grid, and values (samples, bands)."""

    numbers: NDArray[np.intp]
    X: NDArray[np.float64]


class Strips:
    """A cube as a grid of pixels or patches, numbered row by row.

    Unlike in training, a mask counts only where one is named.

    Attributes:
        axis: The positions of the good bands, ascending.
        side: Of a patch, in pixels.
        shape: The grid's rows and columns.
        size: The cube's.
        source: What messages call it. Its `notes` and `placement` are the cube's.
    """

    def __init__(self, cube: Cube, how: Reading) -> None:
        check_pixels(cube)
        self._cube, self.side = cube, how.patch or 1
        self.axis, self._bands = good_bands(cube)
        self.source, self.notes, self.placement = cube.path.name, cube.notes, cube.placement
        self.size = cube.values.shape[:2]
        self.shape = (cube.values.shape[0] // self.side, cube.values.shape[1] // self.side)
        if not all(self.shape):
            raise DataError(f"{cube.path.name} is smaller than one patch. Lower --patch.")
        self._vegetation = how.vegetation
        self._values = Calibrated(cube, how.white, how.dark)
        self._regions = (read_regions(how.mask, cube) if how.mask else whole_image(cube)).numbers
        # MATLAB and Fortran store columns together, and there each row touches the whole file.
        self._along = int(abs(cube.values.strides[1]) > abs(cube.values.strides[0]))

    def __iter__(self) -> Iterator[Strip]:
        lines = self.shape[self._along]
        step = max(_CELLS_AT_ONCE * lines // self._cube.values.size, 1)
        for start in range(0, lines, step):
            yield self._strip(start, min(start + step, lines))

    def keep_bands(self, kept: list[int]) -> None:
        """Give only these of the bands on `axis`."""
        self.axis, self._bands = self.axis[kept], self._bands[kept]

    def glimpse(self, lines: int = 16, each: int = 32) -> NDArray[np.float64]:
        """A few samples from all over the cube, shape (samples, bands)."""
        wanted = np.flatnonzero(whole_tiles(self._regions, self.side).any(axis=1 - self._along))
        strips = (self._strip(i, i + 1).X for i in wanted[:: len(wanted) // lines + 1].tolist())
        parts = [X[:: len(X) // each + 1].copy() for X in strips]
        return np.concatenate([np.empty((0, len(self.axis))), *parts])

    def _strip(self, start: int, stop: int) -> Strip:
        side, spans = self.side, [(0, length) for length in self.shape]
        spans[self._along] = start, stop
        window = tuple(slice(first * side, last * side) for first, last in spans)
        values, regions = self._values.row(window), self._regions[window]
        self._values.release()
        if self._vegetation is not None:
            regions = np.where(ndvi(self._cube, values) >= self._vegetation, regions, 0)
        tiles, values = whole_tiles(regions, side), patch_means(values, side)
        rows, columns = np.nonzero(tiles)
        numbers = (rows + spans[0][0]) * self.shape[1] + columns + spans[1][0]
        return Strip(numbers, values[rows, columns].take(self._bands, axis=1))
