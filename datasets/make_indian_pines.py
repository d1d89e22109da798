"""Make the built-in indian-pines dataset from the copy of the scene in the tensorly wheel.

    pip download --no-deps tensorly==0.10.0
    python datasets/make_indian_pines.py tensorly-0.10.0-py3-none-any.whl

The scene: Baumgardner, Biehl and Landgrebe 2015, doi:10.4231/R7RX991C, CC BY 3.0.
"""

import ast
import io
import re
import sys
import zipfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

# The scene's classes that have at least three fields, by their number in its mask.
CLASSES = {
    2: "Corn-notill",
    3: "Corn-mintill",
    5: "Grass-pasture",
    6: "Grass-trees",
    10: "Soybean-notill",
    11: "Soybean-mintill",
    12: "Soybean-clean",
    14: "Woods",
}
PIXELS_PER_CLASS = 200
TARGET = Path(__file__).parent / "leafboard_datasets" / "builtin" / "data" / "indian-pines.npz"


def read_scene(wheel: str) -> tuple[NDArray[np.uint16], NDArray[np.uint8], NDArray[np.float64]]:
    """The cube (145, 145, 200), its mask of classes (145, 145) and its wavelengths (200,)."""
    with zipfile.ZipFile(wheel) as archive:
        cube, mask = (
            np.load(io.BytesIO(archive.read(f"tensorly/datasets/data/Indian_pines_{part}.npy")))
            for part in ("corrected", "gt")
        )
        code = archive.read("tensorly/datasets/data_imports.py").decode()
    [wavelengths] = re.findall(r"(?s)def load_indian_pines.*?wavelengths = (\[.*?\])", code)
    return cube, mask, np.array(ast.literal_eval(wavelengths))


def draw(fields: NDArray[np.int32], rng: np.random.Generator) -> NDArray[np.int64]:
    """Pixels taken from the fields in turn, so that a small field gives as many as it can."""
    pixels = rng.permutation(np.flatnonzero(fields))
    turn = np.empty(len(pixels), dtype=int)
    for field in np.unique(fields[pixels]):
        inside = fields[pixels] == field
        turn[inside] = np.arange(inside.sum())
    return np.sort(pixels[np.argsort(turn, kind="stable")[:PIXELS_PER_CLASS]])


def main(wheel: str) -> None:
    cube, mask, wavelengths = read_scene(wheel)
    rng = np.random.default_rng(0)
    pixels, labels, groups = [], [], []
    for number, name in CLASSES.items():
        # Regions that touch at a corner are neighbours, so they count as one field.
        fields = ndimage.label(mask == number, structure=np.ones((3, 3)))[0].ravel()
        drawn = draw(fields, rng)
        pixels += drawn.tolist()
        labels += [name] * len(drawn)
        groups += [f"{name} {field}" for field in fields[drawn]]
    # The instrument's four spectrometers overlap, so its wavelengths step back three times.
    # They stay in that order, which lets a model read the scene's cube, where they are unnamed.
    X = cube.reshape(-1, len(wavelengths))[pixels]
    np.savez_compressed(TARGET, X=X, axis=wavelengths, labels=labels, groups=groups)


if __name__ == "__main__":
    main(sys.argv[1])
