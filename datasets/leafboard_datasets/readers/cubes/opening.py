"""Open the files of a scene: its cube, its mask and its references."""

import glob
import warnings
from pathlib import Path

import numpy as np

from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.core.wording import listed
from leafboard_datasets.readers.arrays import variables
from leafboard_datasets.readers.arrays.variables import (
    axis_name,
    is_real,
    main_array,
    read_variables,
)
from leafboard_datasets.readers.cubes import envi
from leafboard_datasets.readers.cubes.cube import Cube, cube_in
from leafboard_datasets.readers.cubes.tiff import is_tiff_cube, read_tiff

CUBE_SUFFIXES = (*envi.SUFFIXES, *variables.SUFFIXES)

_PICTURES = (".png", ".tif", ".tiff", ".bmp")


def may_be_cube(path: Path) -> bool:
    """Whether a file is in a format of cubes."""
    return path.suffix.lower() in CUBE_SUFFIXES or envi.is_envi(path) or is_tiff_cube(path)


def open_cube(path: Path, sheet: str | None) -> Cube:
    """The cube in a file. `sheet` names it where the file has several."""
    _check_file(path, "a cube", CUBE_SUFFIXES)
    if (cube := cube_at(path, sheet)) is None:
        raise DataError(
            f"{path.name} has two dimensions, and a cube has (rows, columns, bands). "
            "List only cubes, or join the spectra in one table."
        )
    return cube


def cube_at(path: Path, sheet: str | None) -> Cube | None:
    """The cube in a file, or None where the path holds anything else."""
    if not path.is_file() or not may_be_cube(path):
        return None
    if envi.is_envi(path):
        return cube if (cube := envi.read_envi(path)).spectra_names is None else None
    if is_tiff_cube(path):
        return read_tiff(path)
    arrays = read_variables(path)
    name = main_array(path, arrays, sheet)
    return cube_in(path, arrays, name) if arrays[name].ndim == 3 else None


def open_companion(path: Path, flag: str) -> Cube:
    """A mask or a reference: the largest array in its file, of any shape."""
    _check_file(
        path, f"a file for {flag}", (*CUBE_SUFFIXES, *(_PICTURES if flag == "--mask" else ()))
    )
    if envi.is_envi(path):
        return envi.read_envi(path)
    if flag != "--mask" and is_tiff_cube(path):
        return read_tiff(path)
    if path.suffix.lower() in _PICTURES:
        return _read_picture(path)
    arrays = read_variables(path)
    along = axis_name(arrays)
    usable = [a for name, a in arrays.items() if name != along and (is_real(a) or a.dtype == bool)]
    usable.sort(key=np.size, reverse=True)
    if not usable or (len(usable) > 1 and usable[0].size == usable[1].size):
        raise DataError(
            f"{path.name} must hold one array of numbers for {flag}, and it holds "
            f"{variables.described(arrays)}. Save that array alone."
        )
    return Cube(path, usable[0])


def mask_beside(cube: Path) -> Path | None:
    """The file <stem>_gt.* or <stem>_mask.* in the cube's folder."""
    stem = Path(cube.stem).stem if cube.stem.lower().endswith(envi.SUFFIXES) else cube.stem
    found = [
        path
        for ending in ("gt", "mask")
        for path in sorted(cube.parent.glob(f"{glob.escape(stem)}_{ending}.*"))
        if path.suffix.lower() in (".hdr", *variables.SUFFIXES, *_PICTURES)
    ]
    if len(found) > 1:
        raise DataError(
            f"{cube.name} has several masks beside it: {listed([path.name for path in found])}. "
            "Choose one with --mask."
        )
    return found[0] if found else None


def _check_file(path: Path, role: str, suffixes: tuple[str, ...]) -> None:
    if not path.is_file():
        raise DataError(f"There is no file {path}, which was named as {role}.")
    if path.suffix.lower() not in suffixes and not may_be_cube(path):
        raise DataError(f"{path.name} cannot be {role}. Use one of {', '.join(suffixes)}.")


def _read_picture(path: Path) -> Cube:
    from PIL import Image

    with reading(path, "a picture"), warnings.catch_warnings():
        warnings.simplefilter("error", Image.DecompressionBombWarning)
        with Image.open(path) as image:
            values = np.atleast_3d(np.asarray(image))
    colours = values[..., : 3 if values.shape[2] > 2 else 1]
    if (colours != colours[..., :1]).any():
        raise DataError(
            f"{path.name} is a colour picture, and a mask has one number in each pixel. Save it "
            "in greyscale or with a palette."
        )
    return Cube(path, values[..., 0])
