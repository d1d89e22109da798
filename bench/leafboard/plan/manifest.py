"""The run that a plan will become, as `run.json` describes it."""

import platform
from collections.abc import Sequence
from typing import Any

import numpy as np
import psutil

from leafboard.core.run import FORMAT_VERSION, Run, Truth
from leafboard.core.study import Study
from leafboard.core.trial import Candidate
from leafboard.plan.planning import Plan, SplitDataset
from leafboard.plan.profiles import profiles
from leafboard.store.identity import library_versions
from leafboard_datasets import listed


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
    return Truth(facts, *rows, tests, dataset.files, features, spectra=profiles(data, plan))


def _machine() -> dict[str, Any]:
    return {
        "system": platform.system(),
        "processor": platform.machine(),
        "cores": psutil.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
    }
