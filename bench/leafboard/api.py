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
from leafboard.study import Metric, Options, Protocol, Study
from leafboard_datasets import Dataset

Column = str | ArrayLike | None


def compare(
    data: Any,
    y: ArrayLike | None = None,
    *,
    groups: ArrayLike | None = None,
    label: str | None = None,
    group: str | None = None,
    split: Column = None,
    bands: str | None = None,
    classes: Sequence[Any] | None = None,
    models: str | Sequence[Any] | Mapping[str, Any] = "quick",
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    protocol: Protocol | None = None,
    folds: int | None = None,
    repeats: int = 1,
    seed: int = 0,
    rank_by: Metric = "ccr",
    jobs: int | None = None,
    timeout: float | None = None,
    scheduler: str | None = None,
    cache: bool = True,
    out: str | os.PathLike[str] | None = None,
    report: bool = True,
    progress: bool = True,
) -> Result:
    """Train and test classifiers on the same folds, and rank them.

    Args:
        data: An array (samples, bands), a DataFrame, a file or a built-in dataset's name; or a
            list of files, names and DataFrames.
        y: Each sample's class, where `data` has no label column.
        groups: Each sample's plant, leaf or field. No group is ever on both sides of a split.
        label: The column that holds the classes.
        group: The column that holds the groups.
        split: The column, or the values, of a given split: train and test, or fold numbers.
        bands: The first and last band columns, as "400:1000".
        classes: Keep only these classes.
        models: Names, presets, "module:Class", "file.py:Class" and scikit-learn classifiers, in a
            list, or in a dict whose keys name them.
        settings: Settings by model, family or "all": `{"cnn3": {"epochs": 50}}`.
        protocol: "given", "kfold" or "holdout". By default the given split, else k-fold.
        folds: The k of k-fold: 5 by default, or fewer where there are fewer groups.
        repeats: How often to repeat the protocol, with new folds and seeds.
        seed: Decides every split and every model's randomness.
        rank_by: The metric that ranks the candidates and that the paired tests compare.
        jobs: Worker processes, by default one for each core. It never changes a result.
        timeout: Seconds after which a trial is stopped.
        scheduler: The address of a Dask scheduler, whose workers then run the trials.
        cache: Reuse finished trials, and keep new ones.
        out: A folder for the records, CSV files and figures.
        report: Draw the figures in `out`.
        progress: Show progress on standard error.

    Raises:
        ValueError: For bad input, before any training.
    """
    study = Study.of(
        data=_sources(data),
        label=_either(y=y, label=label),
        group=_either(groups=groups, group=group),
        split=split,
        bands=bands,
        classes=classes,
        models=_models(models),
        settings=settings,
        protocol=protocol,
        folds=folds,
        repeats=repeats,
        seed=seed,
        rank_by=rank_by,
    )
    options = Options.of(
        jobs=jobs,
        timeout=timeout,
        scheduler=scheduler,
        cache=cache,
        out=out,
        report=report,
        progress=progress,
    )
    return run_plan(make_plan(study), options)


def _sources(data: Any) -> list[Any]:
    whole = (str, os.PathLike, pd.DataFrame, Dataset)
    several = isinstance(data, list | tuple) and all(isinstance(part, whole) for part in data)
    return list(data) if several else [data]


def _models(models: Any) -> Any:
    if isinstance(models, Mapping):
        return list(models.items())
    return [models] if hasattr(models, "fit") else models


def _either(**ways: Any) -> Any:
    given = [value for value in ways.values() if value is not None]
    if len(given) > 1:
        raise StudyError(f"Give {' or '.join(ways)}, not both.")
    return given[0] if given else None
