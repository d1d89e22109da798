"""Candidates, the rows of a leaderboard: each model with each treatment of its training data."""

import json
import os
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple, cast, get_args

import cloudpickle

from leafboard.errors import StudyError
from leafboard.plan.models import Model, resolve_models
from leafboard.store.identity import model_digest
from leafboard.study import Study
from leafboard_classifiers import Entry, ModelError, create
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.photographs.backbone import DEFAULT_BACKBONE, Backbone
from leafboard_classifiers.plug_in_file import with_file_moved
from leafboard_classifiers.preprocessing.chain import parse_chain
from leafboard_classifiers.registry import BUILT_IN, Input
from leafboard_classifiers.splits import VALIDATION_SHARE

_LONGEST_NAME = 90


class Treatment(NamedTuple):
    """What is done to the training fold. `preprocess` is a chain's text, or a list of steps."""

    preprocess: Any = ""
    augment: int = 0
    validation: float = VALIDATION_SHARE
    train_size: float | None = None
    backbone: str | None = None


@dataclass(frozen=True)
class Candidate:
    """A classifier with its settings and its treatment, ready to travel to a worker.

    Attributes:
        treatment: Its `Treatment`, as JSON values.
        source: The text that named it, or None if it or a step was given as an object.
        changed: The settings that the study changed, as Python literals.
        settings: All its settings, as JSON values.
        steps: Its unfitted preprocessing.
        input: What its classifier takes.
        backbone: For photographs, the network that makes that input.
        digest: Covers its settings and code, where those can be pinned down.
    """

    name: str
    entry: Entry
    treatment: Treatment
    source: str | None
    changed: dict[str, str]
    settings: dict[str, Any]
    steps: list[Any]
    input: Input
    backbone: Backbone | None
    pickled: bytes
    digest: str | None

    @property
    def origin(self) -> str:
        """Its source, with a file's path in one spelling."""
        return with_file_moved(self.source or "", os.path.relpath)

    @property
    def built_in(self) -> bool:
        """Whether all its code is ours."""
        return any(self.source == entry.name for entry in BUILT_IN)

    def described(self) -> dict[str, Any]:
        """What a run's folder keeps of it."""
        return {
            "candidate": self.name,
            "model": self.entry.name,
            "family": self.entry.family,
            **self.treatment._asdict(),
            "settings": self.settings,
            "digest": self.digest,
            "source": self.source,
            "set": self.changed,
        }


def candidates(study: Study, photographs: bool = False) -> list[Candidate]:
    """Every combination of a study's models, settings and treatments, each with its own name."""
    models = resolve_models(
        study.models, study.optional_settings, [study.file_settings, study.settings], photographs
    )
    grid = product(
        study.preprocess,
        study.augment,
        study.validation,
        study.train_size,
        _backbones(study, photographs),
    )
    treatments = [Treatment(*point) for point in grid]
    if len(models) * len(treatments) > Study.MOST_CANDIDATES:
        raise StudyError(
            f"The grid has {len(models) * len(treatments):,} candidates, and the limit is "
            f"{Study.MOST_CANDIDATES:,}. List fewer values."
        )
    return _uniquely_named(
        [make_candidate(m, t, study.weights) for m, t in product(models, treatments)]
    )


def _backbones(study: Study, photographs: bool) -> list[str | None]:
    if not photographs:
        if flag := (study.backbone and "backbone") or (study.weights and "weights"):
            raise StudyError(f"--{flag} is for photographs, and this data holds none.")
        return [None]
    backbones = [Backbone.named(text) for text in study.backbone or [DEFAULT_BACKBONE]]
    if study.weights is not None and len({backbone.name for backbone in backbones}) > 1:
        raise StudyError("--weights names the file of one backbone. Give one --backbone with it.")
    return list(dict.fromkeys(map(str, backbones)))


def make_candidate(model: Model, treatment: Treatment, weights: Path | None = None) -> Candidate:
    """The candidate, named after its model. `weights` is a local file for its backbone."""
    entry, chain = model.entry, treatment.preprocess
    parts = list(chain) if isinstance(chain, list | tuple) else [chain]
    steps = [s for part in parts for s in (parse_chain(part) if isinstance(part, str) else [part])]
    if strays := [step for step in steps if not hasattr(step, "fit_transform")]:
        raise StudyError(
            f"preprocess holds {strays[0]!r}, which is neither a step nor a transformer."
        )
    text = ",".join(part if isinstance(part, str) else _as_text(part) for part in parts)
    estimator = create(entry, **model.changed)
    backbone = None
    if treatment.backbone is not None:
        backbone = Backbone.named(treatment.backbone, weights)
    wrapped = CandidateModel(
        estimator, None, steps, treatment.augment, treatment.validation, backbone=backbone
    )
    kind = getattr(estimator, "input", None)
    kind = kind if kind in get_args(Input) else entry.input
    try:
        pickled = cloudpickle.dumps(wrapped)
    except Exception as error:
        raise StudyError(f"{entry.name} cannot be sent to a worker process: {error}") from error
    return Candidate(
        name=entry.name,
        entry=entry,
        treatment=treatment._replace(preprocess=text if steps else ""),
        source=model.source if all(isinstance(part, str) for part in parts) else None,
        changed={name: repr(_plain(value)) for name, value in model.changed.items()},
        settings=json.loads(json.dumps(_plain(estimator.get_params(deep=False)), default=_as_text)),
        steps=steps,
        input=cast(Input, kind),
        backbone=backbone,
        pickled=pickled,
        digest=model_digest((wrapped, kind, backbone and _weights_digest(backbone))),
    )


def _weights_digest(backbone: Backbone) -> str:
    """Weights that cannot be had are bad input. The gate must not take them for a lost model."""
    try:
        return backbone.digest()
    except ModelError as error:
        raise StudyError(str(error)) from None


def _plain(value: Any) -> Any:
    """The value with NumPy's numbers and arrays as Python's."""
    if isinstance(value, dict):
        return {_plain(key): _plain(item) for key, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(map(_plain, value))
    return value.tolist() if hasattr(value, "tolist") else value


def _as_text(value: Any) -> str:
    return " ".join(re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value)).split())


def _uniquely_named(made: list[Candidate]) -> list[Candidate]:
    """Tell namesakes apart by what differs between them, else by number."""
    named, taken = [], Counter[str]()
    for candidate in made:
        namesakes = [_traits(other) for other in made if other.name == candidate.name]
        differences = ", ".join(
            trait
            for key, trait in _traits(candidate).items()
            if any(o.get(key) != trait for o in namesakes)
        )
        name = f"{candidate.name}({differences})"
        name = name if differences and len(name) <= _LONGEST_NAME else candidate.name
        taken[name] += 1
        named.append(
            replace(candidate, name=name if taken[name] == 1 else f"{name} #{taken[name]}")
        )
    return named


def _traits(candidate: Candidate) -> dict[str, str]:
    values = {**candidate.treatment._asdict(), **candidate.settings}
    traits = {key: f"{key}={'none' if value is None else value}" for key, value in values.items()}
    return {**traits, "preprocess": candidate.treatment.preprocess or "raw"}
