"""A digest of everything in a model that can change its results: its settings and its code."""

import hashlib
import io
import pickle
import platform
import sys
from functools import cache
from importlib import metadata, util
from pathlib import Path
from types import BuiltinFunctionType, FunctionType
from typing import Any

from leafboard_classifiers import SOURCES_RUN, imported_names, is_installed

LIBRARIES = (
    "leafboard",
    "numpy",
    "scipy",
    "scikit-learn",
    "jax",
    "jaxlib",
    "keras",
    "optax",
    "mealpy",
    "chemotools",
    "PyWavelets",
    "pillow",
)
_OWN = ("leafboard", "leafboard_classifiers", "leafboard_datasets")
_IN_EVERY_DIGEST = {*_OWN, "sklearn", *LIBRARIES, *sys.stdlib_module_names}


@cache
def library_versions() -> dict[str, str]:
    """The installed versions of the libraries that decide a result."""
    return {name: metadata.version(name) for name in LIBRARIES}


@cache
def environment_digest() -> str:
    """Covers those versions and all of leafboard's own code."""
    digest = hashlib.sha256(
        repr((platform.python_version_tuple()[:2], library_versions())).encode()
    )
    for package in _OWN:
        for file in _files(package):
            digest.update(_source(file))
    return digest.hexdigest()


def _source(file: Path) -> bytes:
    """A file's code, with the same line ends on Windows as elsewhere."""
    return file.read_bytes().replace(b"\r\n", b"\n")


def model_digest(estimator: Any) -> str | None:
    """The digest of an unfitted estimator, or None where its code cannot be pinned down.

    That is so for a lambda, and for a class in a notebook, a script or a function: what these do
    depends on the state around them.
    """
    state = io.BytesIO()
    pickler = _ModuleCollector(state)
    try:
        pickler.dump(estimator)
        code = _code(pickler.modules)
    except pickle.PicklingError, AttributeError, TypeError, ValueError, OSError, RecursionError:
        return None
    return hashlib.sha256(
        repr((environment_digest(), code)).encode() + state.getvalue()
    ).hexdigest()


class _ModuleCollector(pickle.Pickler):
    """Pickles an object, noting the top-level module of every class and function in it."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        self.fast = True  # No back-references, which depend on objects' identities.
        self.modules: set[str] = set()

    def reducer_override(self, obj: Any) -> Any:
        if isinstance(obj, type | FunctionType | BuiltinFunctionType):
            if obj.__module__ == "__main__":
                raise pickle.PicklingError
            self.modules.add((obj.__module__ or "builtins").partition(".")[0])
        return NotImplemented


def _code(modules: set[str]) -> list[tuple[str, str]]:
    """An installed module's version. For any other, a hash of its files; and so for its imports."""
    found: dict[str, str] = {}
    waiting = set(modules)
    while waiting := waiting - _IN_EVERY_DIGEST - set(found):
        name = waiting.pop()
        files = _files(name)
        if name in modules and not files:
            raise OSError(f"{name} has no source")
        if files and is_installed(files[0]) and name in _installed():
            found[name] = " ".join(map(metadata.version, _installed()[name]))
            continue
        if None in (ran := SOURCES_RUN.get(name, {})).values():
            raise OSError(f"{name} ran code that its files no longer hold")
        sources = [*map(_source, files)]
        # With their place, since two copies of a project may find different helpers at run time.
        described = repr((files, sorted(ran.items()))).encode()
        found[name] = hashlib.sha256(b"\0".join([described, *sources])).hexdigest()
        for file, source in zip(files, sources, strict=True):
            waiting.update(imported_names(source) if file.suffix == ".py" else ())
    return sorted(found.items())


def _files(name: str) -> list[Path]:
    """The code files of a top-level module or package."""
    module = sys.modules.get(name)
    spec = util.find_spec(name) if module is None else None
    folders = getattr(module, "__path__", None) or getattr(spec, "submodule_search_locations", None)
    if folders:
        files = (file for folder in folders for file in Path(folder).rglob("*"))
        return sorted(file for file in files if file.suffix in (".py", ".so", ".pyd"))
    file = getattr(module, "__file__", None) or getattr(spec, "origin", None)
    return [Path(file)] if file else []


_installed = cache(metadata.packages_distributions)
