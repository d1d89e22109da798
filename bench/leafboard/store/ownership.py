"""The one rule for which files are ours: those that we wrote, and that nobody has changed since.

A hidden list in each folder holds a checksum for every export that was written there.
"""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from leafboard.console.terminal import say
from leafboard.core.errors import StudyError
from leafboard.store.files import in_use, replacing

LIST = ".leafboard-files"


class Exports:
    """The files that one command has written in a folder, or below it."""

    def __init__(self, folder: Path, command: str) -> None:
        self._folder, self._command, self._list = folder, command, folder / LIST

    def unchanged(self) -> list[Path]:
        """Those that are still as we wrote them."""
        entries = self._entries()
        paths = {self._folder / name for name, _ in entries}
        return sorted(path for path in paths if self._entry(path) in entries)

    def may_write(self, path: Path) -> bool:
        """Whether writing there would lose nothing."""
        return is_vacant(path) or self._entry(path) in self._entries()

    def claim(self, path: Path, flag: str = "--out") -> None:
        """Refuse a path that may not be written to."""
        try:
            if path.is_file():
                path.open("r+b").close()
        except PermissionError as error:
            raise StudyError(f"{path}: {in_use(path).strerror}.") from error
        if not self.may_write(path):
            known = self._name(path) in dict(self._entries())
            raise in_the_way(path, self._command, flag, changed=known)
        check_writable(path, flag)

    @contextmanager
    def writing(self, path: Path) -> Iterator[BinaryIO]:
        """A file that takes the place of `path`, unless that has become the user's."""
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            yield file
            file.flush()
            self.claim(path)
            # Listed first, so that a crash never leaves a file of ours looking like the user's.
            entry = [self._command, self._name(path), _checksum(Path(file.name))]
            with self._list.open("a", encoding="ascii") as lines:
                lines.write(f"{json.dumps(entry)}\n" * (tuple(entry[1:]) not in self._entries()))

    def write_all(self, contents: Mapping[Path, bytes]) -> None:
        """Write each file, or say why not."""
        for path, content in contents.items():
            if self.may_write(path):
                with self.writing(path) as file:
                    file.write(content)
            elif not (path.is_file() and path.read_bytes() == content):
                say(
                    f"Left {path} as it is, since it is not as leafboard wrote it. For a new one, "
                    "rename it and run the command again.",
                    "yellow",
                )

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()

    def _entry(self, path: Path) -> tuple[str, str] | None:
        return (self._name(path), _checksum(path)) if path.is_file() else None

    def _entries(self) -> set[tuple[str, str]]:
        entries = set()
        for line in self._list.read_bytes().splitlines() if self._list.is_file() else ():
            with suppress(ValueError, TypeError):  # A damaged line only makes a file the user's.
                command, name, checksum = json.loads(line)
                entries |= {(str(name), checksum)} if command == self._command else set()
        return entries


def is_vacant(path: Path) -> bool:
    """Whether nothing is there, or only an empty file."""
    return not path.exists() or (path.is_file() and not path.stat().st_size)


def in_the_way(path: Path, command: str, flag: str = "--out", changed: bool = False) -> StudyError:
    """The refusal to replace a file of the user's."""
    whose = f"is not from `leafboard {command}`"
    whose = "has been changed since leafboard wrote it" if changed else whose
    return StudyError(f"{path} exists, and {whose}. Rename or delete it, or choose another {flag}.")


def check_writable(path: Path, flag: str = "--out") -> None:
    """Refuse a path whose folder cannot be made or written to."""
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir() or not os.access(folder, os.W_OK):
        raise StudyError(f"{folder} is no folder that can be written to. Choose another {flag}.")


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:24]
