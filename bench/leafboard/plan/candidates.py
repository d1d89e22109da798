"""From model names and estimators to candidates: the rows of a leaderboard."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import cloudpickle

from leafboard.errors import StudyError
from leafboard.store.identity import model_digest
from leafboard_classifiers import PRESETS, Entry, create, entries, find
from leafboard_classifiers.errors import did_you_mean


@dataclass(frozen=True)
class Candidate:
    """A classifier with its settings, ready to travel to a worker.

    Attributes:
        source: The text that named it, or None for an object.
        changed: The settings that the study changed.
        settings: All its settings, as JSON values.
        digest: Covers its settings and code, where those can be pinned down.
    """

    name: str
    entry: Entry
    source: str | None
    changed: dict[str, Any]
    settings: dict[str, Any]
    pickled: bytes
    digest: str | None

    def described(self) -> dict[str, Any]:
        """What a run's folder keeps of it."""
        return {
            "candidate": self.name,
            "model": self.entry.name,
            "family": self.entry.family,
            "preprocess": "",
            "settings": self.settings,
            "digest": self.digest,
            "source": self.source,
            "set": {name: repr(_plain(value)) for name, value in self.changed.items()},
        }


def candidates(models: Sequence[Any], settings: Mapping[str, Mapping[str, Any]]) -> list[Candidate]:
    """One candidate for each name, member of a preset, estimator or (name, estimator) pair.

    `settings` is keyed by a model's name, by a family, or by "all". The last two reach every
    model that has the setting, and the narrowest key wins.
    """
    asked = list(_entries(models))
    unused = {(key, setting) for key, values in settings.items() for setting in values}
    made = []
    for spelling, entry in asked:
        accepted = create(entry).get_params()
        chosen = {}
        for key in ("all", entry.family, spelling or entry.name, entry.name):
            for setting, value in settings.get(key, {}).items():
                if setting in accepted or key in (spelling, entry.name):
                    chosen[setting] = value
                    unused.discard((key, setting))
        made.append(_candidate(entry, spelling, chosen))
    for key, setting in sorted(unused):
        if key == "all" or any(entry.family == key for _, entry in asked):
            raise StudyError(f'--set {key}.{setting}: none of those models has "{setting}".')
        names = [entry.name for _, entry in asked]
        raise StudyError(
            f'--set {key}.{setting}: "{key}" is not in this run.{did_you_mean(key, names)} '
            f"Its models: {', '.join(names)}."
        )
    return _uniquely_named(made)


def _entries(models: Sequence[Any]) -> Iterator[tuple[str | None, Entry]]:
    """Each model's entry, with the text that asked for it, if any."""
    presets = {**PRESETS, "all": tuple(entries())}
    seen: set[str] = set()
    for model in models:
        if isinstance(model, str):
            names = [name for name in presets.get(model, [model]) if name not in seen]
            seen.update(names)
            yield from ((name, find(name)) for name in names)
        elif isinstance(model, Entry):
            yield None, model
        elif isinstance(model, tuple):
            name, estimator = str(model[0]), model[1]
            if isinstance(estimator, str):
                yield estimator, replace(find(estimator), name=name)
            else:
                yield None, Entry(name, estimator)
        else:
            name = getattr(model, "__name__", type(model).__name__)
            yield None, Entry(name, model)


def _candidate(entry: Entry, source: str | None, changed: dict[str, Any]) -> Candidate:
    estimator = create(entry, **changed)
    try:
        pickled = cloudpickle.dumps(estimator)
    except Exception as error:
        raise StudyError(f"{entry.name} cannot be sent to a worker process: {error}") from error
    settings = json.loads(json.dumps(estimator.get_params(deep=False), default=_as_text))
    return Candidate(entry.name, entry, source, changed, settings, pickled, model_digest(estimator))


def _plain(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else value


def _as_text(value: Any) -> Any:
    if hasattr(value, "tolist"):
        return value.tolist()
    return " ".join(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value)).split())


def _uniquely_named(made: list[Candidate]) -> list[Candidate]:
    """Tell namesakes apart by the settings in which they differ, else by number."""
    named, taken = [], Counter[str]()
    for candidate in made:
        namesakes = [other.settings for other in made if other.name == candidate.name]
        differences = ", ".join(
            f"{setting}={value}"
            for setting, value in candidate.settings.items()
            if any(other.get(setting) != value for other in namesakes)
        )
        name = f"{candidate.name}({differences})" if 0 < len(differences) < 60 else candidate.name
        taken[name] += 1
        named.append(
            replace(candidate, name=name if taken[name] == 1 else f"{name} #{taken[name]}")
        )
    return named
