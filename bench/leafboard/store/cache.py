"""Finished trials and feature maps, kept across runs. Any number of runs may share the cache."""

import hashlib
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from leafboard.core.record import Record
from leafboard.core.trial import Trial
from leafboard.store.files import read_record, write_record
from leafboard.store.identity import environment_digest
from leafboard_classifiers import unchanged
from leafboard_datasets import cache_folder

_PATTERNS = {"trials": "??/*.leafboard.npz", "compiled": "*/jit_*", "maps": "*/*.leafboard.npy"}


def maps_folder(backbone_digest: str, root: Path | None = None) -> Path:
    """Where a backbone's feature maps go, as today's code makes them."""
    return (root or cache_folder()) / "maps" / f"{backbone_digest}-{environment_digest()[:12]}"


@contextmanager
def maps_root(cache: bool) -> Iterator[Path | None]:
    """None where feature maps can last in the cache; else a folder, until the block ends."""
    nearest = next(path for path in (cache_folder(), *cache_folder().parents) if path.exists())
    if cache and nearest.is_dir() and os.access(nearest, os.W_OK):
        yield None
    else:
        with TemporaryDirectory(prefix="leafboard-") as folder:
            yield Path(folder)


def compiled_folder() -> Path:
    """Where this machine keeps compiled networks, which another processor might not run."""
    return cache_folder() / "compiled" / hashlib.sha256(platform.node().encode()).hexdigest()[:12]


def recall(trial: Trial, timeout: float | None) -> Record | None:
    """The trial's stored record, if there is one that would have met the time limit.

    The code that its worker ran must be unchanged. It has an explanation only if the trial asks for
    one.
    """
    path = _path(trial)
    record = None if path is None else read_record(path)
    if record is None or (trial.explain and record.explanation is None):
        return None
    if not unchanged(record.sources):
        return None
    record = record if trial.explain else replace(record, explanation=None)
    spent = sum(filter(None, (record.fit_s, record.compile_s, record.predict_s)))
    return record if timeout is None or spent <= timeout else None


def keep(trial: Trial, record: Record) -> None:
    """Store a record, unless the trial left something undone or its model cannot be identified."""
    explained = record.explanation is not None or not trial.explain
    if record.status == "ok" and explained and (path := _path(trial)) is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        write_record(record, path)


def contents() -> dict[str, list[Path]]:
    """The files of each part. Nothing else in the folder is ours."""
    return {part: list((cache_folder() / part).glob(ours)) for part, ours in _PATTERNS.items()}


def _path(trial: Trial) -> Path | None:
    if (key := trial.cache_key) is None:
        return None
    return cache_folder() / "trials" / key[:2] / f"{key[2:40]}.leafboard.npz"
