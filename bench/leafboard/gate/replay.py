"""Training a baseline's study again, on its own folds."""

import ast
from collections.abc import Iterable
from dataclasses import replace
from typing import cast

import numpy as np
import pandas as pd

from leafboard.core.errors import StudyError
from leafboard.core.options import TRAINING
from leafboard.core.study import Options, Study
from leafboard.core.trial import Candidate, Fold
from leafboard.execute.trials import finished_trials
from leafboard.gate.baseline import Baseline
from leafboard.plan.candidates import make_candidate
from leafboard.plan.manifest import planned_run
from leafboard.plan.models import Variant
from leafboard.plan.planning import SplitDataset, assemble_plan, load_datasets, split_dataset
from leafboard.score.merged import merged
from leafboard.score.outcome import Outcome, outcomes
from leafboard_classifiers import find
from leafboard_datasets import Ints, Labels


class DataChanged(StudyError):
    """A dataset is no longer the one that its baseline was measured on."""


def study_of(baseline: Baseline) -> Study:
    """The study's data and protocol. Its models come from `candidate_of`."""
    return cast(
        Study, Study.of(**baseline.study, data=[d.source for d in baseline.datasets.values()])
    )


def datasets_of(baseline: Baseline, may_change: bool = False) -> list[SplitDataset]:
    """The datasets on their stored folds. One that `may_change`, and has, gets new folds."""
    study, found = study_of(baseline), []
    for (name, held), dataset in zip(baseline.datasets.items(), load_datasets(study), strict=True):
        same = dataset.fingerprint == held.fingerprint
        if not same and not may_change:
            raise DataChanged(
                f"The data has changed: {held.source} is not what the accuracy was measured on, so "
                "nothing was checked.\nRestore it, or hold new scores with --accept. If the "
                "files are the same, this release reads them differently: see the changelog."
            )
        folds = (
            _read_folds(held.folds, dataset.groups, len(dataset.X)) if same and held.folds else None
        )
        found.append(split_dataset(replace(dataset, name=name), study, folds))
    return found


def candidate_of(name: str, baseline: Baseline) -> Candidate:
    """The candidate as today's code makes it."""
    held = baseline.models[name]
    try:
        settings = {setting: ast.literal_eval(text) for setting, text in held.settings.items()}
    except ValueError, SyntaxError:
        raise StudyError(
            f"{name} has a setting that is not a plain value, which a baseline cannot hold. "
            "Put it in a class of your own, and name that as file.py:Class."
        ) from None
    entry = replace(find(held.model), name=name).suited(photographs=held.backbone is not None)
    training = {option: getattr(held, option) for option in TRAINING}
    return make_candidate(
        Variant(entry, held.model, settings), training, study_of(baseline).weights
    )


def replay(
    baseline: Baseline,
    wanted: Iterable[tuple[SplitDataset, Candidate, int]],
    options: Options,
) -> list[Outcome]:
    """Train each candidate on its dataset with its seed: afresh, in one pool of workers."""
    study = study_of(baseline)
    plans = [
        assemble_plan(study.model_copy(update={"seed": seed}), [data], [candidate])
        for data, candidate, seed in wanted
    ]
    trials = [trial for plan in plans for trial in plan.trials]
    options = options.model_copy(update={"cache": False})
    records = {trial.key: record for trial, record in finished_trials(trials, options)}
    runs = [merged(replace(planned_run(plan), records=records)) for plan in plans]
    return [outcomes(run, *run.truths.values())[0] for run in runs]


def written_folds(
    tests: dict[tuple[int, int], Ints], groups: Labels | None, rows: int
) -> list[str]:
    """Folds in the form of `HeldDataset.folds`."""
    fold_of = {repeat: np.zeros(rows, dtype=int) for repeat, _ in tests}
    for (repeat, fold), test in tests.items():
        fold_of[repeat][test] = fold
    firsts = np.unique(_appearance(groups, rows), return_index=True)[1]
    return [" ".join(map(str, folds[firsts])) for folds in fold_of.values()]


def _read_folds(lines: list[str], groups: Labels | None, rows: int) -> list[Fold]:
    unit, folds = _appearance(None if len(lines[0].split()) == rows else groups, rows), []
    for repeat, line in enumerate(lines, start=1):
        if len(line.split()) != unit.max() + 1 or not line.replace(" ", "").strip("0").isdecimal():
            raise StudyError("The baseline's folds do not fit its data. Record it again.")
        fold_of = np.array(line.split(), dtype=int)[unit]
        numbers = np.unique(fold_of[fold_of > 0]).tolist()
        folds += [Fold(repeat, number, np.flatnonzero(fold_of == number)) for number in numbers]
    return folds


def _appearance(groups: Labels | None, rows: int) -> Ints:
    return np.arange(rows) if groups is None else pd.factorize(groups)[0]
