"""`fit --bands-of`: training on the bands of the data that a model is meant for."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from leafboard.core.errors import StudyError
from leafboard.core.options import AUTO
from leafboard.core.study import Study
from leafboard.plan.candidates import candidates
from leafboard.predict.conversion import splined
from leafboard.predict.matching import covered, described
from leafboard_datasets import Dataset, Strips, is_numbered, open_unlabelled


def on_bands_of(data: Any, dataset: Dataset, study: Study) -> tuple[Dataset, Study]:
    """The dataset on those bands of `data` that lie among its own, and the study to fit it with.

    Interpolated bands lack the fine detail of measured ones, so a model must not lean on that.
    Bins of two of the original steps leave too little of it to matter.
    """
    own, other = dataset.axis, open_unlabelled(data, {})
    source, bands = other.source, other.axis if isinstance(other, Strips) else other.source_axis
    axis = np.sort(bands)
    if own is None or len(axis) < 3 or is_numbered(own) or is_numbered(axis):
        raise StudyError(f"--bands-of needs wavelengths, in both {dataset.name} and {source}.")
    if len(axis := axis[covered(own, axis, slack=0)]) < 3:
        raise StudyError(f"{dataset.name} and {source} have no common range of bands.")
    note = f"Took the {described(axis)} that {source} has."
    if not np.isin(axis, own).all():
        size = max(2, math.ceil(2 * np.median(np.diff(own)) / np.median(np.diff(axis)) - 0.01))
        note += f" They had to be interpolated, so the model averages them in bins of {size}."
        is_open = candidates(study)[0].training["preprocess"] == AUTO
        chains = [_after(f"bin:{size}", AUTO if is_open else chain) for chain in study.preprocess]
        study = study.model_copy(update={"preprocess": chains})
    X, notes = splined(dataset.X, own, axis), (*dataset.notes, note)
    return replace(dataset, X=X, axis=axis, source_axis=bands, notes=notes), study


def _after(step: str, chain: Any) -> list[Any]:
    parts = chain if isinstance(chain, list | tuple) else [chain]
    return [step, *(part for part in parts if part not in ("", "none"))]
