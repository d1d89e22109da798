"""Writing and reading files whole or not at all."""

import io
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` once it is complete."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_arrays(path: Path) -> dict[str, NDArray[Any]] | None:
    """The arrays of a .npz file, or None where it is missing or damaged."""
    try:
        with ZipFile(path) as archive:
            # Unlike `np.load`, this reads each member to its end, and so checks its checksum.
            members = {name: io.BytesIO(archive.read(name)) for name in archive.namelist()}
        return {name.removesuffix(".npy"): np.load(member) for name, member in members.items()}
    except Exception:  # On damaged bytes, zipfile raises almost anything.
        return None
