"""The run that a plan will become: its `run.json`, and each dataset's labels and mean spectra."""

import platform
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import psutil

from leafboard.core.run import FORMAT_VERSION, Profile, Run, Truth
from leafboard.core.sampling import spread_over_classes
from leafboard.core.study import Study, merged_names
from leafboard.core.trial import Candidate, given_chain
from leafboard.plan.planning import Plan, SplitDataset
from leafboard.store.identity import library_versions
from leafboard_classifiers import Step, fit_chain
from leafboard_datasets import Floats, Ints, listed

MOST_OF_A_CLASS = 500


def planned_run(plan: Plan) -> Run:
    """The run of a plan, with no records yet."""
    keys: dict[tuple[str, str], list[str]] = {}
    for trial in plan.trials:
        keys.setdefault(trial.row, []).append(trial.key)
    truths = {data.dataset.name: _truth(data, plan) for data in plan.datasets}
    rows = [
        {
            "dataset": name,
            **candidate.described(),
            "skipped": plan.skipped.get((name, candidate.name)),
            "trials": keys.get((name, candidate.name), []),
        }
        for name in truths
        for candidate in plan.candidates
    ]
    manifest = {
        "format_version": FORMAT_VERSION,
        "study": plan.study.described(),
        "datasets": [truth.facts for truth in truths.values()],
        "versions": {"python": platform.python_version(), **library_versions()},
        "machine": _machine(),
        "notes": _partial_settings(plan.study, plan.candidates),
        "rows": rows,
    }
    return Run(manifest, truths, {})


def _partial_settings(study: Study, candidates: Sequence[Candidate]) -> list[str]:
    """A sentence for each such setting that some of its models do not have."""
    notes = []
    for layer in (study.file_settings, study.settings):
        for key, name in ((key, name) for key, values in layer.items() for name in values):
            meant = {c.entry.name: c for c in candidates if key in ("all", c.entry.family)}
            took = [model for model, candidate in meant.items() if name in candidate.changed]
            if missed := [model for model in meant if model not in took]:
                notes.append(
                    f"{key}.{name} changed only {listed(took, 40)}. These have no such setting: "
                    f"{listed(missed, 40)}."
                )
    return list(dict.fromkeys(notes))


def _truth(data: SplitDataset, plan: Plan) -> Truth:
    dataset = data.dataset
    facts = {
        **data.facts,
        "notes": list(dataset.notes),
        "protocol": data.protocol,
        "folds": len({fold.number for fold in data.folds}),
        "repeats": data.folds[-1].repeat,
    }
    tests = {(fold.repeat, fold.number): fold.test for fold in data.folds}
    features = np.array(dataset.features) if dataset.features else None
    rows = (data.samples.y, dataset.samples, data.care.units, data.care.groups)
    return Truth(facts, *rows, tests, dataset.files, features, spectra=_profiles(data, plan))


def _machine() -> dict[str, Any]:
    return {
        "system": platform.system(),
        "processor": platform.machine(),
        "cores": psutil.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
    }


def _profiles(data: SplitDataset, plan: Plan) -> dict[str, Profile]:
    """The profile for each chain, where "" is the data as given. Classes are those scored."""
    dataset = data.dataset
    if dataset.axis is None:
        return {}
    names = merged_names(dataset.name, list(dataset.classes), plan.study.merge)
    y = np.array([list(dict.fromkeys(names)).index(name) for name in names])[data.samples.y]
    sound = np.flatnonzero(data.care.faults == 0)
    rows = sound[spread_over_classes(y[sound], MOST_OF_A_CLASS)]
    found = {}
    for text, steps in {"": [], **dict(_own_chains(plan.candidates))}.items():
        # A chain that fails here fails in its trials too, and they say why.
        with suppress(ValueError):
            fitted, X = fit_chain(steps, dataset.X[rows], None, dataset.axis)
            found[text] = _profile(X, y[rows], fitted[-1].axis_ if fitted else dataset.axis)
    return found


def _own_chains(candidates: Sequence[Candidate]) -> Iterator[tuple[str, list[Step]]]:
    """The user's transformers run only in trials, on training rows and under the time limit."""
    for candidate in candidates:
        if candidate.steps and all(isinstance(step, Step) for step in candidate.steps):
            yield given_chain(candidate.training["preprocess"]), candidate.steps


def _profile(X: Floats, y: Ints, axis: Floats) -> Profile:
    classes = [X[y == code] for code in range(y.max() + 1)]
    mean, sd = (np.array([of(rows, axis=0) for rows in classes]) for of in (np.mean, np.std))
    return Profile(axis, mean, sd)
