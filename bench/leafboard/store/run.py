"""A run: everything that scoring and reporting need, and no sample's spectrum."""

import platform
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import psutil

from leafboard.plan.reach import partial_settings
from leafboard.store.identity import library_versions
from leafboard.store.record import Record
from leafboard_classifiers.arrays import Floats, Ints, Labels, Numbers

if TYPE_CHECKING:
    from leafboard.plan.trials import Plan, SplitDataset

FORMAT_VERSION = 3


class Profile(NamedTuple):
    """Band positions (bands,), and each class's mean and standard deviation (classes, bands)."""

    axis: Floats
    mean: Floats
    sd: Floats


@dataclass(frozen=True, eq=False)
class Truth:
    """A dataset without its values.

    Attributes:
        facts: Its entry in `run.json`.
        y: Class codes, shape (samples,), into `classes`.
        samples: Each sample's position in its source.
        units: Equal for samples that share a group or are copies, and so are not independent.
        tests: The test rows of each (repeat, fold).
        files: Each photograph's name.
        features: The columns' names, where they lie on no axis.
        thumbnails: The photographs that got a Grad-CAM, shape (shown, side, side, 3).
        spectra: The profile after each preprocessing chain, and under "" before any.
    """

    facts: dict[str, Any]
    y: Ints
    samples: Ints
    units: Ints
    groups: Labels | None
    tests: dict[tuple[int, int], Ints]
    files: Labels | None = None
    features: Labels | None = None
    thumbnails: Numbers | None = None
    spectra: dict[str, Profile] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What the leaderboard calls the dataset."""
        return str(self.facts["name"])

    @property
    def classes(self) -> list[str]:
        """The classes, in the order of their codes."""
        return list(self.facts["classes"])


@dataclass(frozen=True, eq=False)
class Run:
    """A study's results.

    Attributes:
        manifest: The content of `run.json`. Its "rows" list each dataset and candidate with the
            keys of their trials, in the order of that dataset's `tests`.
        records: The record for each trial's key, so far.
    """

    manifest: dict[str, Any]
    truths: dict[str, Truth]
    records: dict[str, Record]

    @classmethod
    def planned(cls, plan: "Plan") -> "Run":
        """The run of a plan, with no records yet."""
        keys: dict[tuple[str, str], list[str]] = {}
        for trial in plan.trials:
            keys.setdefault(trial.row, []).append(trial.key)
        truths = {data.dataset.name: _truth(data) for data in plan.datasets}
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
            "notes": partial_settings(plan.study, plan.candidates),
            "rows": rows,
        }
        return cls(manifest, truths, {})


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The content of a `run.json` of any format, with what later formats added."""
    if manifest["format_version"] < 3:
        manifest["study"]["safeguards"], manifest["notes"] = False, []
        nothing = {"near_copies_together": False, "screened": False, "outer_unit": None}
        none = dict.fromkeys(["flipped", "ruined_scans", "classes_of_one_unit"], ())
        for facts in manifest["datasets"]:
            facts |= {"grouped_by": None, "audit": nothing | none | facts["audit"]}
    return manifest


def _truth(data: "SplitDataset") -> Truth:
    dataset = data.dataset
    facts = {
        **data.facts,
        "notes": list(dataset.notes),
        "protocol": data.protocol,
        "folds": len({fold.number for fold in data.folds}),
        "repeats": data.folds[-1].repeat,
    }
    tests = {(fold.repeat, fold.number): fold.test for fold in data.folds}
    files = None if dataset.photos is None else np.array([photo.name for photo in dataset.photos])
    features = np.array(dataset.features) if dataset.features else None
    units, groups = data.care.units, data.care.groups
    return Truth(facts, data.samples.y, dataset.samples, units, groups, tests, files, features)


def _machine() -> dict[str, Any]:
    return {
        "system": platform.system(),
        "processor": platform.machine(),
        "cores": psutil.cpu_count(),
        "memory_gb": round(psutil.virtual_memory().total / 2**30, 1),
    }
