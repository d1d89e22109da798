"""Which of the user's source files Python really runs, however they come to be imported."""

import hashlib
import sys
import sysconfig
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import CodeType
from typing import Any

Sources = dict[str, str | None]
"""Each file's checksum, or None where what ran was not what the file holds."""

_recordings: list[Sources] = []


@contextmanager
def recording(sources: Sources) -> Iterator[None]:
    """Add every file that runs, other than those of Python and of installed packages."""
    _listen()
    _recordings.append(sources)
    try:
        yield
    finally:
        _recordings.pop()


def unchanged(sources: Mapping[str, str | None]) -> bool:
    """Whether every file still holds what ran."""
    try:
        return all(_checksum(Path(file).read_bytes()) == then for file, then in sources.items())
    except OSError:
        return False


def is_installed(file: Path) -> bool:
    """Whether a file belongs to an installed package, and so is known by its version."""
    return not {"site-packages", "dist-packages"}.isdisjoint(file.parts)


@cache
def _listen() -> None:
    # `sys.modules` would miss a module that `importlib` ran from its path.
    sys.addaudithook(_heard)


def _heard(event: str, arguments: tuple[Any, ...]) -> None:
    if event != "exec" or not _recordings or not isinstance(code := arguments[0], CodeType):
        return
    file = Path(code.co_filename).absolute()
    if file.suffix != ".py" or is_installed(file) or file.is_relative_to(_standard_library()):
        return
    try:
        source = file.read_bytes()
        # It differs if the file was edited a moment ago, or if its cached bytecode is stale.
        same = compile(source, file, "exec", dont_inherit=True) == code
    except (OSError, SyntaxError, ValueError):
        same = False
    checksum = _checksum(source) if same else None
    for sources in _recordings:
        sources[str(file)] = checksum if sources.get(str(file), checksum) == checksum else None


@cache
def _standard_library() -> str:
    return sysconfig.get_path("stdlib")


def _checksum(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()
