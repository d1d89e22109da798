"""Writing and reading files whole or not at all. A record is arrays and JSON, with no pickle."""

import errno
import io
import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray

from leafboard.core.record import Record


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        try:
            partial.replace(path)
        except PermissionError as error:
            raise in_use(path) from error
    finally:
        partial.unlink(missing_ok=True)


def in_use(path: Path) -> PermissionError:
    """The error for a file that cannot be replaced. On Windows, Excel locks one that it shows."""
    why = "It is open in another program, or read-only. Close it, and run the command again"
    return PermissionError(errno.EACCES, why, str(path))


def read_arrays(path: Path) -> dict[str, NDArray[Any]] | None:
    """The arrays of a .npz file, or None where it is missing or damaged."""
    try:
        with ZipFile(path) as archive:
            # Unlike `np.load`, this reads each member to its end, and so checks its checksum.
            members = {name: io.BytesIO(archive.read(name)) for name in archive.namelist()}
        return {name.removesuffix(".npy"): np.load(member) for name, member in members.items()}
    except Exception:  # On damaged bytes, zipfile raises almost anything.
        return None


def write_record(record: Record, path: Path) -> None:
    """Store the record atomically."""
    arrays: dict[str, Any] = {k: v for k, v in vars(record).items() if isinstance(v, np.ndarray)}
    facts = {k: v for k, v in vars(record).items() if k not in (*arrays, "explanation")}
    if record.explanation is not None:
        arrays |= record.explanation
        facts["explanation"] = list(record.explanation)
    with replacing(path) as file:
        np.savez(file, facts=np.bytes_(json.dumps(facts)), **arrays)


def read_record(path: Path) -> Record | None:
    """A stored record, or None where the file is missing or damaged."""
    arrays: dict[str, Any] | None = read_arrays(path)
    if arrays is None:
        return None
    try:
        facts = json.loads(arrays.pop("facts").item())
        if "explanation" in facts:
            facts["explanation"] = {name: arrays.pop(name) for name in facts["explanation"]}
    except KeyError:
        return None
    # Damage to the archive's index can hide an array.
    return Record(**facts, **arrays) if {"predicted", "scores"} <= {*facts, *arrays} else None
