"""Predict for every pixel of a cube, holding only a strip of it at a time."""

import math

import numpy as np
import pandas as pd

from leafboard.saved.conversion import Conversion
from leafboard.saved.matching import band_matches
from leafboard.saved.tally import Tally
from leafboard.saved.trained import Trained
from leafboard.saved.units import settled
from leafboard_datasets import DataError
from leafboard_datasets.cubes.strips import Strips
from leafboard_datasets.table import MAX_CELLS


def predict_pixels(
    trained: Trained, strips: Strips, scale: float | None
) -> tuple[pd.DataFrame, list[str]]:
    """The answers for each pixel, or patch by its top left pixel, row by row; and notes."""
    source, count = strips.cube.path.name, math.prod(strips.shape)
    if count * len(trained.classes) > MAX_CELLS:
        raise DataError(
            f"{source} would get more than the limit of {MAX_CELLS:,} scores. Crop it, or average "
            "pixels with --patch."
        )
    matches = band_matches(source, strips.axis, trained.inputs)
    match = settled(source, matches, glimpse := strips.glimpse(), trained.region, scale)
    tally, conversion = Tally(trained, count, np.float32), Conversion(trained, match)
    conversion.check(source, glimpse)
    for strip in strips:
        tally.add_values(strip.numbers, strip.X, conversion)
    row, column = strips.side * np.indices(strips.shape, np.int32).reshape(2, -1)
    facts = {"sample": row * strips.cube.values.shape[1] + column, "row": row, "column": column}
    return tally.table(facts), [*strips.cube.notes, *match.notes]
