"""Candidates, the rows of a leaderboard: each model with each value of the training options."""

import json
import re
from collections import Counter
from dataclasses import replace
from inspect import signature
from itertools import product
from pathlib import Path
from typing import Any, cast, get_args

import cloudpickle

from leafboard.core.errors import StudyError
from leafboard.core.options import AUTO, TRAINING
from leafboard.core.study import Study
from leafboard.core.trial import Candidate, traits
from leafboard.plan.models import Variant, resolve_models
from leafboard.store.identity import model_digest
from leafboard_classifiers import (
    DEFAULT_BACKBONE,
    Backbone,
    CandidateModel,
    Input,
    ModelError,
    Space,
    Tuned,
    create,
    parse_chain,
)

MOST_CANDIDATES = 500
_LONGEST_NAME = 90
_TUNED_AND_NOT = {("True", AUTO), ("False", "none")}


def candidates(study: Study, photographs: bool = False) -> list[Candidate]:
    """Each combination of a study's models, settings and training options, with its own name."""
    models = resolve_models(
        study.models, study.optional_settings, [study.file_settings, study.settings], photographs
    )
    lists = {name: getattr(study, name) for name in TRAINING}
    lists["backbone"] = _backbones(study, photographs)
    grid = [dict(zip(lists, point, strict=True)) for point in product(*lists.values())]
    if len(models) * len(grid) > MOST_CANDIDATES:
        raise StudyError(
            f"The grid has {len(models) * len(grid):,} candidates, and the limit is "
            f"{MOST_CANDIDATES:,}. List fewer values."
        )
    # A model that cannot be tuned would otherwise appear twice.
    pairs = [
        (m, t) for m, t in product(models, grid) if m.entry.space or t["tune"] == study.tune[0]
    ]
    return _uniquely_named([make_candidate(m, _open(m, t), study.weights) for m, t in pairs])


def _open(model: Variant, training: dict[str, Any]) -> dict[str, Any]:
    """The options, with the input left to tuning where the user gave no chain."""
    is_open = training["tune"] and model.entry.space and training["preprocess"] == ""
    return training | {"preprocess": AUTO} if is_open else training


def _backbones(study: Study, photographs: bool) -> list[str | None]:
    if not photographs:
        if flag := (any(study.backbone) and "backbone") or (study.weights and "weights"):
            raise StudyError(f"--{flag} is for photographs, and this data holds none.")
        return [None]
    backbones = [Backbone.named(text or DEFAULT_BACKBONE) for text in study.backbone]
    if study.weights is not None and len({backbone.name for backbone in backbones}) > 1:
        raise StudyError("--weights names the file of one backbone. Give one --backbone with it.")
    return list(dict.fromkeys(map(str, backbones)))


def make_candidate(
    model: Variant, training: dict[str, Any], weights: Path | None = None
) -> Candidate:
    """The candidate, named after its model. `weights` is a local file for its backbone."""
    entry, chain = model.entry, training["preprocess"]
    parts, auto = _without_auto(list(chain) if isinstance(chain, list | tuple) else [chain])
    steps = [s for part in parts for s in (parse_chain(part) if isinstance(part, str) else [part])]
    if strays := [step for step in steps if not hasattr(step, "fit_transform")]:
        raise StudyError(
            f"preprocess holds {strays[0]!r}, which is neither a step nor a transformer."
        )
    text = ",".join(part if isinstance(part, str) else _as_text(part) for part in parts)
    text = ",".join([text] * bool(steps) + [AUTO] * auto)
    estimator = create(entry, **model.changed)
    backbone = training["backbone"] and Backbone.named(training["backbone"], weights)
    made: dict[str, Any] = training | {"preprocess": steps, "backbone": backbone}
    taken = {name: made[name] for name in made.keys() & signature(CandidateModel).parameters}
    space = entry.space if training["tune"] else None
    settings = estimator.get_params(deep=False)
    if auto or space:
        own = (space or Space()).without(model.changed)
        wrapped: CandidateModel = Tuned(estimator, own, choose_input=auto, **taken)
        settings |= {**own.fixed, **(own.whitened if auto else {})}
        settings |= dict.fromkeys(own.grid, "tuned")
    else:
        wrapped = CandidateModel(estimator, **taken)
    kind = getattr(estimator, "input", None)
    kind = kind if kind in get_args(Input) else entry.input
    try:
        pickled = cloudpickle.dumps(wrapped)
    except Exception as error:
        raise StudyError(f"{entry.name} cannot be sent to a worker process: {error}") from error
    return Candidate(
        name=entry.name,
        entry=entry,
        training=training | {"preprocess": text, "tune": bool(space)},
        source=model.source if all(isinstance(part, str) for part in parts) else None,
        changed={name: repr(_plain(value)) for name, value in model.changed.items()},
        settings=json.loads(json.dumps(_plain(settings), default=_as_text)),
        steps=steps,
        input=cast(Input, kind),
        backbone=backbone,
        pickled=pickled,
        digest=model_digest((wrapped, kind, backbone and _weights_digest(backbone))),
    )


def _without_auto(parts: list[Any]) -> tuple[list[Any], bool]:
    """A chain's parts without a last step of "auto", and whether there was one."""
    if not parts or not isinstance(parts[-1], str):
        return parts, False
    before, _, last = parts[-1].rpartition(",")
    if last.strip().lower() != AUTO:
        return parts, False
    return parts[:-1] + [before] * bool(before), True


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
        own = traits(candidate.described())
        namesakes = [traits(other.described()) for other in made if other.name == candidate.name]
        # What tuning decides follows from the options, which are named.
        decided = (candidate.entry.space or Space()).names - candidate.changed.keys()
        differing = [
            key
            for key, value in own.items()
            if key not in decided and any(other.get(key) != value for other in namesakes)
        ]
        if {(each["tune"], each["preprocess"]) for each in namesakes} == _TUNED_AND_NOT:
            differing.remove("preprocess")
        words = {"preprocess": candidate.training["preprocess"] or "raw"}
        words["tune"] = "tuned" if candidate.training["tune"] else "untuned"
        differences = ", ".join(words.get(key, f"{key}={own[key]}") for key in differing)
        name = f"{candidate.name}({differences})"
        name = name if differences and len(name) <= _LONGEST_NAME else candidate.name
        taken[name] += 1
        named.append(
            replace(candidate, name=name if taken[name] == 1 else f"{name} #{taken[name]}")
        )
    return named
