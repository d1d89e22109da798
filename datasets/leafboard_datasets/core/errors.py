"""The base of all leafboard's errors, and the one that reading data raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LeafboardError(Exception):
    """The base of every error that leafboard raises on purpose."""


class DataError(LeafboardError, ValueError):
    """The data cannot be used as it is. The message names the cause and the way out."""


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Name the file when its parser fails. On damaged bytes, parsers raise almost anything."""
    try:
        yield
    except DataError, ImportError, PermissionError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:120] or type(error).__name__
        raise DataError(
            f"{path} is cut short, corrupt or not {kind} ({cause}). Copy or save it again."
        ) from error
