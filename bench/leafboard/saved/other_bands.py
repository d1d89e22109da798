"""`fit --bands-of`: training on the bands of the data that a model is meant for."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from leafboard.errors import StudyError
from leafboard.saved.conversion import splined
from leafboard.saved.matching import covered, described, is_numbered
from leafboard.study import Study
from leafboard_datasets import Dataset
from leafboard_datasets.cubes.sampling import Sampling
from leafboard_datasets.cubes.strips import Strips
from leafboard_datasets.features import choose_features
from leafboard_datasets.resampling import Floats
from leafboard_datasets.unlabelled import open_unlabelled


def on_bands_of(data: Any, dataset: Dataset, study: Study) -> tuple[Dataset, Study]:
    """The dataset on those bands of `data` that lie among its own, and the study to fit it with.

    Interpolated bands lack the fine detail of measured ones, so a model must not lean on that.
    Bins of two of the original steps leave too little of it to matter.
    """
    own, (source, bands) = dataset.axis, _bands_in(data)
    axis = np.sort(bands)
    if own is None or len(axis) < 3 or is_numbered(own) or is_numbered(axis):
        raise StudyError(f"--bands-of needs wavelengths, in both {dataset.name} and {source}.")
    if len(axis := axis[covered(own, axis, slack=0)]) < 3:
        raise StudyError(f"{dataset.name} and {source} have no common range of bands.")
    note = f"Took the {described(axis)} that {source} has."
    if not np.isin(axis, own).all():
        size = max(2, math.ceil(2 * np.median(np.diff(own)) / np.median(np.diff(axis)) - 0.01))
        note += f" They had to be interpolated, so the model averages them in bins of {size}."
        chains = [_after(f"bin:{size}", chain) for chain in study.preprocess]
        study = study.model_copy(update={"preprocess": chains})
    X, notes = splined(dataset.X, own, axis), (*dataset.notes, note)
    return replace(dataset, X=X, axis=axis, source_axis=bands, notes=notes), study


def _after(step: str, chain: Any) -> list[Any]:
    parts = chain if isinstance(chain, list | tuple) else [chain]
    return [step, *(part for part in parts if part not in ("", "none"))]


def _bands_in(data: Any) -> tuple[str, Floats]:
    """What messages call the data, and the positions of its measured bands in their own order."""
    source = open_unlabelled(data, {}, None, None, Sampling())
    if isinstance(source, Strips):
        return source.cube.path.name, source.axis
    features = choose_features(source, source.bands, ())
    if features.axis is None:
        return source.source, np.empty(0)
    empty = np.isnan(source.numbers(features.columns, np.ones(len(source.rows), dtype=bool)))
    order = np.argsort(features.columns)
    return source.source, features.axis[order][~empty[:, order].all(axis=0)]
