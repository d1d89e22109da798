"""Paths and commands that also work on Windows."""

import os
import re
import shlex
from collections.abc import Iterable
from pathlib import Path


def relative(path: str | Path, start: str | Path = ".") -> str:
    """The way from `start` to `path`. From another drive there is none, so it is the whole path."""
    try:
        return os.path.relpath(path, start)
    except ValueError:
        return str(Path(path).absolute())


def command_line(words: Iterable[object]) -> str:
    """The words of a command, in the double quotes that every shell knows where those will do."""
    return " ".join(map(_quoted, map(str, words)))


def _quoted(word: str) -> str:
    if shlex.quote(word) == word:
        return word
    if os.name == "nt" or not re.search(r'["$`!\\]', word):
        return '"{}"'.format(word.replace('"', '""'))
    return shlex.quote(word)
