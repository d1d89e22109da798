"""From what a study calls its models to registry entries, each with its grid of settings."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

from leafboard.core.errors import StudyError
from leafboard_classifiers import PRESETS, Entry, create, entries, find
from leafboard_datasets import suggestion

Settings = Mapping[str, Mapping[str, Any]]


class Variant(NamedTuple):
    """An entry, the text that named it (None for an object), and the settings to change."""

    entry: Entry
    source: str | None
    changed: dict[str, Any]


def resolve_models(
    models: Sequence[Any], optional: Settings, layers: Sequence[Settings], photographs: bool
) -> list[Variant]:
    """One model for each name, member of a preset, estimator or (name, estimator) pair.

    Settings are keyed by a model's name, by a family, or by "all". The last two reach every model
    that has the setting. A later layer wins, and within one the narrowest key. A list of values
    makes a model for each. A setting that reaches no model is an error, unless it is `optional`.
    """
    asked = [m._replace(entry=m.entry.suited(photographs)) for m in _named(models)]
    unused = {(key, name) for layer in layers for key, values in layer.items() for name in values}
    resolved = []
    for entry, source, _ in asked:
        defaults, choices = create(entry).get_params(), {}
        for layer, key in product(
            [optional, *layers], ("all", entry.family, source or entry.name, entry.name)
        ):
            for name, value in layer.get(key, {}).items():
                if name in defaults or key in (source, entry.name):
                    choices[name] = _choices(name, value, defaults.get(name))
                    unused.discard((key, name))
        grid = product(*choices.values())
        resolved += [
            Variant(entry, source, dict(zip(choices, point, strict=True))) for point in grid
        ]
    for key, name in sorted(unused):
        if key == "all" or any(model.entry.family == key for model in asked):
            raise StudyError(f'{key}.{name}: none of those models has "{name}".')
        names = [model.entry.name for model in asked]
        raise StudyError(
            f'{key}.{name}: "{key}" is not in this run.{suggestion(key, names)} '
            f"Its models: {', '.join(names)}."
        )
    return resolved


def _choices(name: str, value: Any, default: Any) -> list[Any]:
    """A list is a grid, except that a flat list is one value of a setting that takes a sequence."""
    if not isinstance(value, list):
        return [value]
    if not value:
        raise StudyError(f'The list of values for "{name}" is empty.')
    if isinstance(default, list | tuple) and not any(isinstance(v, list | tuple) for v in value):
        return [tuple(value) if isinstance(default, tuple) else value]
    return value


def _named(models: Sequence[Any]) -> Iterator[Variant]:
    presets = {**PRESETS, "all": tuple(entries())}
    seen: set[str] = set()
    for model in models:
        if isinstance(model, str):
            names = [name for name in presets.get(model, [model]) if name not in seen]
            seen.update(names)
            yield from (Variant(find(name), name, {}) for name in names)
        elif isinstance(model, Entry):
            yield Variant(model, None, {})
        elif isinstance(model, tuple) and isinstance(model[1], str):
            yield Variant(replace(find(model[1]), name=str(model[0])), model[1], {})
        elif isinstance(model, tuple):
            yield Variant(Entry(str(model[0]), model[1]), None, {})
        else:
            yield Variant(Entry(getattr(model, "__name__", type(model).__name__), model), None, {})
