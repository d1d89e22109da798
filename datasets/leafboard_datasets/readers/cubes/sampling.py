"""Take pixels, or the means of square patches, from a cube."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import MAX_CELLS
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.wording import counted, listed
from leafboard_datasets.readers.cubes.calibration import Calibrated
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.cubes.masks import Regions, read_regions, whole_image

MAX_PIXELS = 50_000_000

_RED, _INFRARED, _NEAR = 670, 800, 30


@dataclass(frozen=True, eq=False)
class Pixels:
    """The pixels, or patches, that were taken from one cube.

    Attributes:
        X: Shape (samples, bands), without the bad bands.
        axis: Each band's position, ascending.
        pixels: Each sample's first pixel, as row * columns + column.
        regions: The number of each sample's region.
        classes: Each sample's class in the mask.
        left_out: How many pixels were left out, by reason.
        notes: What else there is to say, a sentence each.
    """

    X: NDArray[np.float64]
    axis: NDArray[np.float64]
    pixels: NDArray[np.int64]
    regions: NDArray[np.int32]
    classes: NDArray[np.str_]
    left_out: dict[str, int]
    notes: list[str]


def take_samples(cube: Cube, how: Reading, cells_before: int) -> Pixels:
    """The pixels or patches that `how` picks. `cells_before` have been taken from other cubes."""
    check_pixels(cube)
    height, width, _ = cube.values.shape
    side = how.patch or 1
    values = Calibrated(cube, how.white, how.dark)
    regions = read_regions(how.mask, cube) if how.mask else whole_image(cube)
    kept = regions.numbers
    left_out = {"that the mask leaves unlabelled": int((kept == 0).sum())}
    if how.vegetation is not None:
        greenness = np.stack([ndvi(cube, values.row(i)) for i in range(height)])
        kept = np.where(greenness >= how.vegetation, kept, 0)
        left_out[f"with an NDVI below {how.vegetation:g}"] = int((kept != regions.numbers).sum())
    tiles = whole_tiles(kept, side)
    rows, columns = np.nonzero(tiles)
    left_out["outside whole patches"] = int((kept > 0).sum()) - len(rows) * side**2
    axis, bands = good_bands(cube)
    _check_count(cube, len(rows), cells_before + len(rows) * len(bands), left_out)
    X = np.empty((len(rows), len(bands)))
    for i in np.unique(rows).tolist():
        [means] = patch_means(values.row(np.s_[i * side : (i + 1) * side,]), side)
        X[slice(*np.searchsorted(rows, [i, i + 1]))] = means[np.ix_(tiles[i] > 0, bands)]
    found = tiles[rows, columns]
    pixels, notes = (rows * width + columns) * side, _notes(cube, regions, found)
    return Pixels(X, axis, pixels, found, regions.classes[found], left_out, notes)


def check_pixels(cube: Cube) -> None:
    """Refuse a cube that is too large."""
    if cube.values.shape[0] * cube.values.shape[1] > MAX_PIXELS:
        raise DataError(
            f"{cube.path.name} has more than the limit of {MAX_PIXELS:,} pixels. Crop it."
        )


def ndvi(cube: Cube, values: NDArray[np.float64]) -> NDArray[np.float64]:
    """The NDVI of some of a cube's pixels, given in shape (..., bands)."""
    distances = [np.abs(cube.axis - nm) for nm in (_RED, _INFRARED) if cube.axis is not None]
    if not distances or max(map(min, distances)) > _NEAR:
        raise DataError(
            f"--vegetation needs bands near {_RED} and {_INFRARED} nm, and {cube.path.name} gives "
            "no such wavelengths. Save them with the cube, or pick the leaves with --mask."
        )
    red, infrared = (values[..., distance.argmin()] for distance in distances)
    total = infrared + red
    return np.asarray((infrared - red) / np.where(total > 0, total, np.nan))


def patch_means(values: NDArray[np.float64], side: int) -> NDArray[np.float64]:
    """The mean of each whole square of values (rows, columns, bands), whose rows fill squares."""
    if side == 1:
        return values
    lines, columns = (
        values.reshape(-1, side, *values.shape[1:]).mean(axis=1),
        values.shape[1] // side,
    )
    return np.asarray(
        lines[:, : columns * side].reshape(len(lines), columns, side, -1).mean(axis=2)
    )


def whole_tiles(regions: NDArray[np.int32], side: int) -> NDArray[np.int32]:
    """The region of each square of a grid, or 0 where the square is not wholly in one."""
    rows, columns = (length // side for length in regions.shape)
    squares = regions[: rows * side, : columns * side].reshape(rows, side, columns, side)
    lowest = squares.min(axis=(1, 3))
    return np.where(lowest == squares.max(axis=(1, 3)), lowest, 0)


def good_bands(cube: Cube) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """The ascending axis of the good bands, and their indices in the cube."""
    axis = np.arange(1, cube.values.shape[2] + 1, dtype=float) if cube.axis is None else cube.axis
    order = np.argsort(axis, kind="stable")
    order = order[~np.isin(order, cube.bad_bands)]
    if not len(order):
        raise DataError(f'{cube.path.name} marks every band as bad. Correct its "bbl".')
    return axis[order], order


def _check_count(cube: Cube, samples: int, cells: int, left_out: dict[str, int]) -> None:
    if cells > MAX_CELLS:
        raise DataError(
            f"{cube.path.name} takes the samples beyond the limit of {MAX_CELLS:,} cells. Average "
            "pixels with --patch, or keep fewer with --mask or --vegetation."
        )
    if not samples:
        reasons = listed([f"{counted(n, 'pixel')} {why}" for why, n in left_out.items() if n])
        raise DataError(
            f"{cube.path.name} gives no sample: it has {reasons}. Lower --patch or --vegetation."
        )


def _notes(cube: Cube, regions: Regions, found: NDArray[np.int32]) -> list[str]:
    notes = list(cube.notes)
    if cube.bad_bands:
        notes.append(f"Left out {counted(len(cube.bad_bands), 'band')} marked as bad.")
    if lost := np.setdiff1d(regions.classes[1:], regions.classes[np.unique(found)]).tolist():
        notes.append(f"No sample of these classes is left in {cube.path.name}: {listed(lost)}.")
    return notes
