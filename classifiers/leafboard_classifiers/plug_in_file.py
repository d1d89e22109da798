"""Running a plug-in's file as a script, and recording which of the user's files really run."""

import ast
import hashlib
import sys
import sysconfig
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cache
from importlib import invalidate_caches, util
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import cloudpickle

Sources = dict[str, str | None]
"""Each file's checksum, or None where what ran was not what the file holds."""
MODULE_PREFIX = "leafboard_plugin_"
SOURCES_RUN: dict[str, Sources] = {}
"""For each such module, the files that ran when it did."""
_recordings: list[Sources] = []


def run_file(path: Path) -> ModuleType:
    """The file as a module, run again whenever it or any file that it ran has changed.

    The module pickles by value, since no other process can import it.
    """
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))
    invalidate_caches()
    neighbours = _neighbours(path)
    sources = [file.read_bytes() for files in ([path], *neighbours.values()) for file in files]
    name = MODULE_PREFIX + hashlib.sha256(b"".join([bytes(path), *sources])).hexdigest()[:16]
    if name in sys.modules and unchanged(SOURCES_RUN.get(name, {})):
        return sys.modules[name]
    for neighbour in neighbours:
        origin = getattr(util.find_spec(neighbour), "origin", None)
        if origin is None or not Path(origin).resolve().is_relative_to(path.parent):
            raise ImportError(f'its neighbour "{neighbour}" has the name of {origin}. Rename one.')
    ran = {file for files in SOURCES_RUN.values() if str(path) in files for file in files}
    for loaded, old in list(sys.modules.items()):
        file = getattr(getattr(old, "__spec__", None), "origin", None)
        own = loaded.partition(".")[0] in neighbours or file in ran
        if own and not loaded.startswith("leafboard"):
            del sys.modules[loaded]
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = str(path)
    SOURCES_RUN[name] = {}
    try:
        with recording(SOURCES_RUN[name]):
            exec(compile(sources[0], path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    cloudpickle.register_pickle_by_value(module)
    return module


def with_file_moved(name: str, move: Callable[[str], str]) -> str:
    """A "file.py:Class" with its path changed by `move`. Any other name stays as it is."""
    file, _, attribute = name.rpartition(":")
    return f"{move(file)}:{attribute}" if file.endswith(".py") else name


def imported_names(source: bytes) -> Iterator[str]:
    """The top-level modules that Python source imports, anywhere in it."""
    try:
        nodes = ast.walk(ast.parse(source))
    except SyntaxError:  # Such a file imports nothing.
        return
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module.partition(".")[0]


def _neighbours(path: Path) -> dict[str, list[Path]]:
    """The files of each module beside `path` that it imports, directly or through another."""
    found: dict[str, list[Path]] = {}
    waiting = [path]
    while waiting:
        for name in sorted(set(imported_names(waiting.pop().read_bytes())) - {*found, path.stem}):
            place = path.parent / name
            is_package = (place / "__init__.py").is_file()
            files = sorted(place.rglob("*.py") if is_package else path.parent.glob(f"{name}.py"))
            if files:
                found[name] = files
                waiting += files
    return found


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
    except OSError, SyntaxError, ValueError:
        same = False
    checksum = _checksum(source) if same else None
    for sources in _recordings:
        sources[str(file)] = checksum if sources.get(str(file), checksum) == checksum else None


@cache
def _standard_library() -> str:
    return sysconfig.get_path("stdlib")


def _checksum(source: bytes) -> str:
    return hashlib.sha256(source).hexdigest()
