"""From a name to an estimator: built in, installed, by import path or by file."""

import dataclasses
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from leafboard_classifiers.errors import ModelError
from leafboard_classifiers.plug_in_file import run_file
from leafboard_classifiers.registry import BUILT_IN, PRESETS, Entry
from leafboard_datasets import suggestion

ENTRY_POINT_GROUP = "leafboard.classifiers"


def entries() -> dict[str, Entry]:
    """Every named classifier: the built-in ones, then those of installed packages.

    A package's classifier is not imported here, so a broken one harms only runs that ask for it.
    """
    named = {entry.name: entry for entry in BUILT_IN}
    for point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        target = f"{point.module}:{point.attr}"
        named.setdefault(point.name, Entry(point.name, target, summary=target))
    return named


def find(name: str) -> Entry:
    """The entry for a registered name, a "module:Class" or a "file.py:Class", imported."""
    known = entries()
    if name in known:
        entry = known[name]
    elif ":" in name:
        entry = Entry(name.rpartition(":")[2], name)
    else:
        raise ModelError(
            f'There is no model "{name}".{suggestion(name, [*known, *PRESETS, "all"])} '
            "`leafboard list` shows them all; your own is module:Class or file.py:Class."
        )
    while isinstance(entry.estimator, str):
        target = imported(entry.estimator)
        if isinstance(target, Entry):
            entry = dataclasses.replace(target, name=name if name in known else target.name)
        else:
            entry = dataclasses.replace(entry, estimator=target)
    return entry


def create(name: str | Entry, /, **settings: Any) -> Any:
    """A new, unfitted estimator for a name or entry, with `settings` checked and applied."""
    entry = find(name) if isinstance(name, str) else name
    make = imported(entry.estimator) if isinstance(entry.estimator, str) else entry.estimator
    is_instance = hasattr(make, "fit") and not isinstance(make, type)
    try:
        estimator = make if is_instance else make(**entry.settings)
    except Exception as error:
        raise ModelError(f"{entry.name} cannot be made without arguments: {error}") from error
    return configured(entry.name, estimator, settings)


def configured(name: str, estimator: Any, settings: Mapping[str, Any]) -> Any:
    """A checked clone of `estimator` with `settings` applied. Errors call it `name`."""
    from sklearn.base import clone, is_regressor

    # `dir` also shows the methods that a meta-estimator hides until it is fitted.
    if not {"fit", "predict", "get_params"} <= set(dir(type(estimator))):
        raise ModelError(
            f"{name} is not a scikit-learn classifier: it needs fit, predict and get_params. "
            "Inherit from ClassifierMixin and BaseEstimator."
        )
    if hasattr(estimator, "__sklearn_tags__") and is_regressor(estimator):
        raise ModelError(f"{name} is a regressor, and leafboard compares classifiers.")
    try:
        known = estimator.get_params()
    except (AttributeError, TypeError, RuntimeError) as error:
        raise ModelError(
            f"{name} does not give its settings back: {error}. Its __init__ must store each "
            "argument under its own name, as in self.depth = depth."
        ) from error
    for setting in settings:
        if setting not in known:
            raise ModelError(
                f'{name} has no setting "{setting}".{suggestion(setting, known)} '
                f"Its settings: {', '.join(known) or 'none'}."
            )
    try:
        estimator = clone(estimator).set_params(**settings)
        if hasattr(estimator, "_parameter_constraints"):
            estimator._validate_params()
    except Exception as error:  # Cloning runs the plug-in's own __init__.
        raise ModelError(f"{name}: {error}") from error
    return estimator


def imported(target: str) -> Any:
    """What "module:name" or "file.py:name" stands for."""
    source, _, attribute = target.rpartition(":")
    if source.endswith(".py") and not Path(source).expanduser().is_file():
        raise ModelError(f'There is no file "{source}" for the model {target}.')
    try:
        if source.endswith(".py"):
            module = run_file(Path(source).expanduser().resolve())
        else:
            module = resolve_name(f"{source}:")
    except Exception as error:
        raise ModelError(f"{source} cannot be imported: {type(error).__name__}: {error}") from error
    if not hasattr(module, attribute):
        raise ModelError(f'{source} has no "{attribute}".{suggestion(attribute, vars(module))}')
    return getattr(module, attribute)
