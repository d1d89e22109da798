"""Refuse a file or a table by its size, before reading it."""

import zipfile
from pathlib import Path

from leafboard_datasets.core.errors import DataError

MAX_BYTES = 4_000_000_000
MAX_CELLS = 250_000_000


def check_bytes(path: Path, size: int) -> None:
    """Refuse a file that takes `size` bytes once unpacked, if that is too many."""
    if size > MAX_BYTES:
        raise DataError(
            f"{path.name} holds more than the limit of {MAX_BYTES / 1e9:g} GB. "
            "Keep fewer rows, bands or decimals."
        )


def check_file(path: Path) -> None:
    """Refuse a file that is too large as it is or, for a zip archive, unpacked."""
    check_bytes(path, path.stat().st_size)
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            check_bytes(path, sum(member.file_size for member in archive.infolist()))


def check_size(source: str, cells: int) -> None:
    """Refuse a table that is too large to hold in memory beside its folds."""
    if cells > MAX_CELLS:
        raise DataError(
            f"{source} has more than the limit of {MAX_CELLS:,} cells. Keep fewer rows or bands."
        )
