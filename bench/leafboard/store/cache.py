"""Finished trials and feature maps, kept across runs. Any number of runs may share the cache."""

import hashlib
import platform
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from leafboard.store.identity import environment_digest
from leafboard_classifiers.sources import unchanged
from leafboard_datasets.cache import cache_folder

if TYPE_CHECKING:
    from leafboard.plan.trials import Trial
    from leafboard.store.record import Record

_PATTERNS = {"trials": "??/*.leafboard.npz", "compiled": "*/jit_*", "maps": "*/*.leafboard.npy"}


def maps_folder(backbone_digest: str, root: Path | None = None) -> Path:
    """Where a backbone's feature maps go, as today's code makes them."""
    return (root or cache_folder()) / "maps" / f"{backbone_digest}-{environment_digest()[:12]}"


def compiled_folder() -> Path:
    """Where this machine keeps compiled networks, which another processor might not run."""
    return cache_folder() / "compiled" / hashlib.sha256(platform.node().encode()).hexdigest()[:12]


def recall(trial: "Trial", timeout: float | None) -> "Record | None":
    """The trial's stored record, if there is one that would have met the time limit.

    The code that its worker ran must be unchanged. It has an explanation only if the trial asks for
    one.
    """
    from leafboard.store.record import Record

    path = _path(trial)
    record = None if path is None else Record.read(path)
    if record is None or (trial.explain and record.explanation is None):
        return None
    if not unchanged(record.sources):
        return None
    record = record if trial.explain else replace(record, explanation=None)
    spent = sum(filter(None, (record.fit_s, record.compile_s, record.predict_s)))
    return record if timeout is None or spent <= timeout else None


def keep(trial: "Trial", record: "Record") -> None:
    """Store a record, unless the trial left something undone or its model cannot be identified."""
    explained = record.explanation is not None or not trial.explain
    if record.status == "ok" and explained and (path := _path(trial)) is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        record.write(path)


def contents() -> dict[str, list[Path]]:
    """The files of each part. Nothing else in the folder is ours."""
    return {part: list((cache_folder() / part).glob(ours)) for part, ours in _PATTERNS.items()}


def _path(trial: "Trial") -> Path | None:
    if trial.candidate.digest is None:
        return None
    samples, task = trial.data.samples, trial.task
    facts = (
        samples.fingerprint,
        trial.candidate.digest,
        task.seed,
        task.validation is None,
        task.train_size,
    )
    key = hashlib.sha256(repr(facts).encode() + trial.fold.as_bytes()).hexdigest()
    return cache_folder() / "trials" / key[:2] / f"{key[2:40]}.leafboard.npz"
