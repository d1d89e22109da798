"""Find the connected regions of a label mask."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.readers.cubes.cube import Cube
from leafboard_datasets.readers.cubes.opening import open_companion

_MOST_CLASSES = 1000


@dataclass(frozen=True, eq=False)
class Regions:
    """`numbers` has each pixel's region, or 0 for none. Region n is of the class `classes[n]`."""

    numbers: NDArray[np.int32]
    classes: NDArray[np.str_]


def whole_image(cube: Cube) -> Regions:
    """One region, of no class."""
    return Regions(np.ones(cube.values.shape[:2], dtype=np.int32), np.array(["", ""]))


def read_regions(path: Path, cube: Cube) -> Regions:
    """The areas of one class that touch, even at a corner. Values below 1 are unlabelled."""
    from scipy import ndimage

    mask = open_companion(path, "--mask")
    values = _values(mask, cube)
    numbers, classes = np.zeros(values.shape, dtype=np.int32), [""]
    for value in _classes(path, values):
        found, count = ndimage.label(values == value, structure=np.ones((3, 3)))
        numbers[found > 0] = found[found > 0] + len(classes) - 1
        classes += [
            mask.class_names[value] if value < len(mask.class_names) else str(value)
        ] * count
    return Regions(numbers, np.array(classes))


def _values(mask: Cube, cube: Cube) -> NDArray[np.float64]:
    size = cube.values.shape[:2]
    if mask.values.shape not in (size, (*size, 1)):
        raise DataError(
            f"The mask {mask.path.name} has shape {mask.values.shape}, and {cube.path.name} has "
            f"{size[0]} rows and {size[1]} columns. Give the mask that was drawn on this cube."
        )
    values = np.array(mask.values, dtype=np.float64).reshape(size)
    return np.where((values > 0) & (values != mask.no_data), values, 0)


def _classes(path: Path, values: NDArray[np.float64]) -> list[int]:
    distinct = np.unique(values[values > 0]).tolist()
    if not distinct:
        raise DataError(f"The mask {path.name} labels no pixel. Number the classes from 1.")
    if len(distinct) > _MOST_CLASSES or not all(map(float.is_integer, distinct)):
        raise DataError(
            f"The mask {path.name} is continuous ({len(distinct):,} values from {distinct[0]:g} to "
            f"{distinct[-1]:g}). Give each class a whole number from 1, and other pixels 0."
        )
    return [int(value) for value in distinct]
