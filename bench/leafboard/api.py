"""`leafboard.compare`."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd
from numpy.typing import ArrayLike

from leafboard.errors import StudyError
from leafboard.plan.trials import make_plan
from leafboard.result import Result
from leafboard.runner import run_plan
from leafboard.study import Metric, Protocol
from leafboard.study_file import resolve
from leafboard_datasets import Dataset

File = str | os.PathLike[str] | None
Column = str | ArrayLike | None


def compare(
    data: Any = None,
    y: ArrayLike | None = None,
    *,
    study: File = None,
    groups: ArrayLike | None = None,
    label: str | None = None,
    group: str | None = None,
    split: Column = None,
    bands: str | None = None,
    classes: Sequence[Any] | None = None,
    sheet: str | None = None,
    mask: File = None,
    white: File = None,
    dark: File = None,
    patch: int | None = None,
    vegetation: float | None = None,
    safeguards: bool | None = None,
    models: str | Sequence[Any] | Mapping[str, Any] | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    preprocess: Any = None,
    augment: int | Sequence[int] | None = None,
    validation: float | None = None,
    train_size: float | Sequence[float] | None = None,
    backbone: str | Sequence[str] | None = None,
    weights: File = None,
    protocol: Protocol | None = None,
    folds: int | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    merge: Mapping[str, Sequence[Any]] | None = None,
    rank_by: Metric | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    cache: bool | None = None,
    out: File = None,
    report: bool | None = None,
    explain: bool | None = None,
    progress: bool | None = None,
) -> Result:
    """Train and test classifiers on the same folds, and rank them.

    Args:
        data: An array (samples, bands), a DataFrame, a file, a folder or a built-in name; or a
            list of any but arrays.
        y: Each sample's class, where `data` has no label column.
        study: A built-in study's name or a TOML file, which the other arguments override.
        groups: Each sample's plant, leaf or field. No group is ever on both sides of a split.
        label: The column that holds the classes.
        group: The column that holds the groups; several, as "block,plant"; or "none". By default
            the sampling unit is found from the data.
        split: The column, or the values, of a given split: train and test, or fold numbers.
        bands: The first and last band columns, as "400:1000".
        classes: Keep only these classes.
        sheet: The sheet of a workbook, or the array of a file, that holds the spectra.
        mask: A cube's label mask.
        white: A cube's white reference.
        dark: A cube's dark reference.
        patch: Average a cube over squares of this many pixels a side.
        vegetation: Keep a cube's pixels from this NDVI up.
        safeguards: On by default. Turned off, only the columns' names decide the groups and the
            features, near-copies may be parted, and ruined scans are trained on.
        models: Names, presets, "module:Class", "file.py:Class" and scikit-learn classifiers, in a
            list, or in a dict whose keys name them. By default "quick".
        settings: Settings by model, family or "all": `{"cnn3": {"epochs": 50}}`. A list of
            values makes a grid.
        preprocess: A chain, or a list of chains to compare. A chain is text such as "snv,d1" or a
            transformer; within the list of chains it may also be a list of both.
        augment: How many blends to add for each training spectrum.
        validation: The share of the training fold for models that validate: 0.1 by default.
        train_size: Train on this share of the whole dataset. The test rows stay the same.
        backbone: For photographs, the pretrained network as "NAME" or "NAME:SIZE"; or a list.
        weights: A local file of that network's weights. By default they are downloaded.
        protocol: "given", "kfold", "holdout" or "fixed-test". By default given, else k-fold.
        folds: The k of k-fold: 5 by default, or fewer where there are fewer groups.
        repeats: How often to repeat the protocol, with new folds and seeds.
        seed: Decides every split and every model's randomness: 0 by default.
        merge: Classes to score as one: `{"excess": ["day1", "day2"]}`.
        rank_by: The metric that ranks, and that the paired tests compare: "ccr" by default.
        jobs: Worker processes, by default one for each core. It never changes a result.
        timeout: Seconds after which a trial is stopped.
        scheduler: The address of a Dask scheduler, whose workers then run the trials.
        cache: Reuse finished trials, and keep new ones. On by default.
        out: A folder for the records, CSV files and figures.
        report: Draw the figures and `report.html` in `out`. On by default.
        explain: Also find what each model looked at: band importance, or Grad-CAM and a t-SNE.
        progress: Show progress on standard error. On by default.

    Raises:
        ValueError: For bad input, before any training.
    """
    given = dict(locals())
    given["data"], given["models"] = _sources(data), _models(models)
    given["label"] = either(y=given.pop("y"), label=label)
    given["group"] = either(groups=given.pop("groups"), group=group)
    _refuse_unclear_chains(preprocess)
    resolved, options = resolve(given.pop("study"), given)
    return run_plan(make_plan(resolved), options)


def _sources(data: Any) -> list[Any] | None:
    if data is None:
        return None
    whole = (str, os.PathLike, pd.DataFrame, Dataset)
    several = isinstance(data, list | tuple) and all(isinstance(part, whole) for part in data)
    return list(data) if several else [data]


def _models(models: Any) -> Any:
    if isinstance(models, Mapping):
        return list(models.items())
    return [models] if hasattr(models, "fit") else models


def _refuse_unclear_chains(preprocess: Any) -> None:
    """A flat list with a transformer is one chain in `fit`, so here it may not be several."""
    parts = preprocess if isinstance(preprocess, list | tuple) else []
    texts = [part for part in parts if isinstance(part, str)]
    several = {"none", ""} & {*texts} or any(isinstance(part, list | tuple) for part in parts)
    if len(parts) > max(len(texts), 1) and not several:
        raise StudyError(
            "preprocess=[a, b] could be one chain or two to compare. Write [[a, b]] for a and then "
            "b, or [[a], [b]] to compare them."
        )


def either(**ways: Any) -> Any:
    """The one of these arguments that was given, if any."""
    given = [value for value in ways.values() if value is not None]
    if len(given) > 1:
        raise StudyError(f"Give {' or '.join(ways)}, not both.")
    return given[0] if given else None
