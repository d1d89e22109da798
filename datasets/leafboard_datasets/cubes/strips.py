"""Go through a whole cube, a strip of rows at a time."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.cubes.calibration import Calibrated
from leafboard_datasets.cubes.cube import Cube
from leafboard_datasets.cubes.masks import read_regions, whole_image
from leafboard_datasets.cubes.sampling import Sampling, check_pixels, good_bands, ndvi, whole_tiles
from leafboard_datasets.errors import DataError

_CELLS_AT_ONCE = 1_000_000


class Strip(NamedTuple):
    """The wanted samples of some rows: their numbers in the grid, and values (samples, bands)."""

    numbers: NDArray[np.intp]
    X: NDArray[np.float64]


class Strips:
    """A cube as a grid of pixels or patches, numbered row by row.

    Unlike in training, a mask counts only where one is named.

    Attributes:
        axis: The positions of the good bands, ascending.
        side: Of a patch, in pixels.
        shape: The grid's rows and columns.
    """

    def __init__(self, cube: Cube, how: Sampling) -> None:
        check_pixels(cube)
        self.cube, self.side = cube, how.patch or 1
        self.axis, self._bands = good_bands(cube)
        self.shape = (cube.values.shape[0] // self.side, cube.values.shape[1] // self.side)
        if not all(self.shape):
            raise DataError(f"{cube.path.name} is smaller than one patch. Lower --patch.")
        self._vegetation = how.vegetation
        self._values = Calibrated(cube, how.white, how.dark)
        self._regions = (read_regions(how.mask, cube) if how.mask else whole_image(cube)).numbers

    def __iter__(self) -> Iterator[Strip]:
        step = max(_CELLS_AT_ONCE // (self.side * self.cube.values[0].size), 1)
        for start in range(0, self.shape[0], step):
            yield self._strip(start, min(start + step, self.shape[0]))

    def glimpse(self, rows: int = 16, each: int = 32) -> NDArray[np.float64]:
        """A few samples from all over the cube, shape (samples, bands)."""
        wanted = np.flatnonzero(whole_tiles(self._regions, self.side).any(axis=1))
        strips = (self._strip(i, i + 1).X for i in wanted[:: len(wanted) // rows + 1].tolist())
        parts = [X[:: len(X) // each + 1].copy() for X in strips]
        return np.concatenate([np.empty((0, len(self.axis))), *parts])

    def _strip(self, start: int, stop: int) -> Strip:
        side, columns = self.side, self.shape[1]
        rows = slice(start * side, stop * side)
        values, regions = self._values.row(rows), self._regions[rows]
        self._values.release()
        if self._vegetation is not None:
            regions = np.where(ndvi(self.cube, values) >= self._vegetation, regions, 0)
        if side > 1:
            squares = values[:, : columns * side].reshape(stop - start, side, columns, side, -1)
            values = squares.mean(axis=(1, 3))
        wanted = whole_tiles(regions, side) > 0
        return Strip(start * columns + np.flatnonzero(wanted), values[wanted].take(self._bands, 1))
