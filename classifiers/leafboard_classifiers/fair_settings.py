"""The settings that the harness changes in any scikit-learn estimator, to keep a trial fair."""

from typing import Any

import numpy as np

from leafboard_classifiers.arrays import Ints, Labels
from leafboard_classifiers.splits import inner_folds

Folds = list[tuple[Ints, Ints]]


def seed_settings(estimator: Any, seed: int | None) -> dict[str, Any]:
    """The seed for every `random_state` that is None, and decision values by class."""
    settings: dict[str, Any] = {}
    for path, value in estimator.get_params().items():
        name = path.rpartition("__")[2]
        if name == "random_state" and value is None:
            settings[path] = seed
        # One-vs-one values are per pair of classes, and with three classes look per class.
        elif name == "decision_function_shape":
            settings[path] = "ovr"
    return settings


def inner_cv_settings(
    estimator: Any,
    y: Labels,
    groups: Labels | None,
    parents: Ints | None,
    rng: np.random.Generator,
) -> dict[str, Folds]:
    """Folds for the `cv` of the estimator, or of a step of its pipeline, that keep groups whole.

    `groups` describes the original rows. Blends come after those, with their `parents`. A blend is
    never scored, and is trained on only when both its parents are.
    """
    if groups is None and parents is None:
        return {}
    owners = ["", *(name for name, _ in getattr(estimator, "steps", ()))]
    originals = y if parents is None else y[: parents.max() + 1]
    settings = {}
    for path, cv in estimator.get_params().items():
        owner, _, name = path.rpartition("__")
        if name == "cv" and owner in owners and (folds := _folds(cv, originals, groups, rng)):
            if parents is not None:
                folds = [(np.flatnonzero(np.isin(parents, a).all(axis=1)), b) for a, b in folds]
            settings[path] = folds
    return settings


def _folds(cv: Any, y: Labels, groups: Labels | None, rng: np.random.Generator) -> Folds:
    if hasattr(cv, "split") and cv.get_metadata_routing().consumes("split", ["groups"]):
        return list(cv.split(y, y, groups))
    count = getattr(cv, "n_splits", cv or 5)
    held_out = inner_folds(y, groups, rng, count) if isinstance(count, int) else []
    return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]
