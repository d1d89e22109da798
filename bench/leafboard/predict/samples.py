"""Predict for every row, photograph or pixel, whether or not it has all its values.

Each function gives the answers beside what is known of each sample; and notes.
"""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from leafboard.core.study import Options
from leafboard.execute.kinds import kind_of
from leafboard.modelfile.trained import Trained
from leafboard.predict.conversion import Conversion
from leafboard.predict.matching import Match, band_matches, settled
from leafboard.predict.tally import Tally
from leafboard.store.cache import maps_root
from leafboard_classifiers import Backbone, ModelError
from leafboard_datasets import MAX_CELLS, DataError, File, NewRows, Strips

_UNITS = {"nm", "micrometers", "1/cm"}
_GLIMPSE = 500


def predict_rows(
    trained: Trained, rows: NewRows, scale: float | None
) -> tuple[pd.DataFrame, list[str]]:
    """For a table of spectra or of named features."""
    if rows.photos is not None:
        raise DataError(f"{rows.source} holds photographs, and this model was not trained on any.")
    if trained.inputs.axis is None:
        values = rows.features(trained.inputs.features)
        matches = [Match(np.arange(values.shape[1]))]
    else:
        values, axis = rows.spectra()
        _check_unit(trained, rows.source, rows.unit)
        matches = band_matches(rows.source, axis, trained.inputs)
    rows.check_readable(values, matches[0].columns)
    glimpse = values[:: len(values) // _GLIMPSE + 1]
    match = settled(rows.source, matches, glimpse, trained.domain, scale)
    tally, conversion = Tally(trained, len(values)), Conversion(trained, match)
    conversion.check(rows.source, glimpse)
    tally.add_values(np.arange(len(values)), values, conversion)
    return tally.table(rows.facts(tally.columns)), [*rows.notes, *match.notes]


def _check_unit(trained: Trained, source: str, unit: str | None) -> None:
    """Wavelengths and wavenumbers can span the same numbers."""
    if (
        unit
        and (known := trained.about.get("axis_unit"))
        and {unit, known} <= _UNITS
        and unit != known
    ):
        raise DataError(
            f"The axis of {source} is in {unit}, and the model's is in {known}. Convert it."
        )


def predict_photos(
    trained: Trained, rows: NewRows, weights: File, progress: bool
) -> tuple[pd.DataFrame, list[str]]:
    """For photographs, through the backbone that the model was trained on."""
    if rows.photos is None:
        raise DataError(f"The model takes photographs, and {rows.source} holds none.")
    kind, tally = kind_of(_backbone(trained, weights)), Tally(trained, len(rows.photos))
    white = trained.about.get("white_level")
    photos = np.fromiter((photo.with_white(white) for photo in rows.photos), object)
    # New photographs are seldom seen twice, and their maps would only fill the cache.
    with maps_root(cache=False) as root:
        X = kind.inputs(photos, trained.inputs.kind, Options.of(progress=progress), root)
        tally.add(np.arange(len(X)), X, trained.domain.distance(kind.vectors(trained.estimator, X)))
    return tally.table(rows.facts(tally.columns)), rows.notes


def predict_pixels(
    trained: Trained, strips: Strips, scale: float | None
) -> tuple[pd.DataFrame, list[str]]:
    """The answers for each pixel, or patch by its top left pixel, row by row; and notes."""
    source, count = strips.source, math.prod(strips.shape)
    if count * len(trained.classes) > MAX_CELLS:
        raise DataError(
            f"{source} would get more than the limit of {MAX_CELLS:,} scores. Crop it, or average "
            "pixels with --patch."
        )
    matches = band_matches(source, strips.axis, trained.inputs)
    match = settled(source, matches, glimpse := strips.glimpse(), trained.domain, scale)
    tally, conversion = Tally(trained, count, np.float32), Conversion(trained, match)
    conversion.check(source, glimpse)
    for strip in strips:
        tally.add_values(strip.numbers, strip.X, conversion)
    row, column = strips.side * np.indices(strips.shape, np.int32).reshape(2, -1)
    facts = {"sample": row * strips.size[1] + column, "row": row, "column": column}
    return tally.table(facts), [*strips.notes, *match.notes]


def _backbone(trained: Trained, weights: File) -> Backbone:
    """The file names a known backbone and a digest. Only the user may name a file of weights."""
    backbone = Backbone.named(str(trained.inputs.backbone), Path(weights) if weights else None)
    if trained.inputs.kind != "images" and backbone.digest() != trained.inputs.digest:
        raise ModelError(
            f"The model was trained on other weights of {backbone.name} than "
            f"{weights or 'the published ones'}. Name the file that `fit` had with --weights."
        )
    return backbone
