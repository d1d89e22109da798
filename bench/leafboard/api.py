"""`leafboard.compare`, and a study from end to end: plan, execute, store, score and report."""

import os
from collections.abc import Mapping
from contextlib import closing, nullcontext
from typing import Any, Unpack

import pandas as pd
from numpy.typing import ArrayLike

from leafboard.console.terminal import say
from leafboard.core.errors import StudyError
from leafboard.core.options import CompareOptions
from leafboard.core.run import Run
from leafboard.core.study import Options
from leafboard.core.study_file import resolve
from leafboard.execute.trials import explaining, finished_trials
from leafboard.plan.manifest import planned_run
from leafboard.plan.planning import Plan, make_plan
from leafboard.report.findings import findings
from leafboard.result import Result
from leafboard.store.folder import RunFolder
from leafboard_datasets import Dataset, File, counted, with_options


@with_options
def compare(
    data: Any = None,
    y: ArrayLike | None = None,
    *,
    study: File = None,
    groups: ArrayLike | None = None,
    **options: Unpack[CompareOptions],
) -> Result:
    """Train and test classifiers on the same folds, and rank them.

    `models` may hold scikit-learn classifiers, in a list or in a dict whose keys name them.
    `settings` is written `{"cnn3": {"epochs": 50}}`, and `merge` `{"excess": ["day1", "day2"]}`.
    A list of values for a setting, or for `preprocess`, `augment`, `validation`, `train_size` or
    `backbone`, makes a candidate for each. A chain may be a transformer, or within such a list
    a list of steps and transformers.

    Args:
        data: An array (samples, bands), a DataFrame, a file, a folder or a built-in name; or a
            list of any but arrays.
        y: Each sample's class, where `data` has no label column.
        study: A built-in study's name or a TOML file, which the other arguments override.
        groups: Each sample's plant, leaf or field. No group is ever on both sides of a split.

    Raises:
        ValueError: For bad input, before any training.
    """
    given = with_roles(options, y, groups)
    given |= {"data": _sources(data), "models": _models(options.get("models"))}
    _refuse_unclear_chains(options.get("preprocess"))
    resolved, how = resolve(study, given)
    return run_plan(make_plan(resolved), how)


def with_roles(options: Mapping[str, Any], y: Any, groups: Any) -> dict[str, Any]:
    """The options, with scikit-learn's `y` and `groups` as the label and the group."""
    given = dict(options)
    for role, name, values in (("label", "y", y), ("group", "groups", groups)):
        if values is not None and given.get(role) is not None:
            raise StudyError(f"Give {name} or {role}, not both.")
        given[role] = given.get(role) if values is None else values
    return given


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


def run_plan(plan: Plan, options: Options) -> Result:
    """Run every trial. With `options.out`, each record is stored as its trial ends."""
    trials, run = plan.trials, planned_run(plan)
    if options.explain:
        trials, run = explaining(plan, run)
    folder = None if options.out is None else RunFolder(options.out)
    with nullcontext() if folder is None else folder.storing(run):
        if options.progress:
            _announce(plan, run)
        with closing(finished_trials(trials, options)) as finished:
            for trial, record in finished:
                run.records[trial.key] = record
                if folder is not None:
                    folder.add(trial.key, record)
        result = Result(run)
        if folder is not None:
            result.write_tables(folder.path)
            if options.report:
                result.draw(folder.path, options.jobs)
    return result


def _announce(plan: Plan, run: Run) -> None:
    for name, truth in run.truths.items():
        for note in truth.facts["notes"]:
            say(f"{name}: {note}")
        for finding in findings(truth.facts):
            if finding.warning:
                say(f"{name}: {finding.text}", style="yellow")
    for note in run.manifest["notes"]:
        say(note, style="yellow")
    trials = counted(len(plan.trials), "trial")
    say(f"The study has {trials} of {counted(len(plan.candidates), 'candidate')}.")
