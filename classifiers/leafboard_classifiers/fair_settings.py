"""What keeps any scikit-learn estimator fair: its seeds, its inner folds, and its groups."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.pipeline import Pipeline
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter

from leafboard_classifiers.splits import inner_folds, stratified_group_split
from leafboard_datasets import Ints, Labels

Folds = list[tuple[Ints, Ints]]
_FOLDS = 5


def final_step(estimator: Any) -> Any:
    """A pipeline's classifier; any other estimator itself."""
    return estimator[-1] if isinstance(estimator, Pipeline) else estimator


def stacks(estimator: Any) -> bool:
    """Whether it learns from held-out predictions, and so must hold every row out once."""
    return "stack_method" in final_step(estimator).get_params(deep=False)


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
    """Folds that keep groups whole, for each `cv` setting; none for one that cannot be replaced.

    Only the estimator itself and the steps of its pipeline are known to see every row. `groups`
    describes the original rows. Blends come after those, with their `parents`. A blend is never
    scored, and is trained on only when both its parents are.
    """
    if groups is None and parents is None:
        return {}
    owners = ["", *(estimator.named_steps if isinstance(estimator, Pipeline) else ())]
    originals = y if parents is None else y[: parents.max() + 1]
    settings = {}
    for path, cv in estimator.get_params().items():
        owner, _, name = path.rpartition("__")
        if name == "cv":
            folds = _folds(cv, originals, groups, stacks(estimator), rng) if owner in owners else []
            if parents is not None:
                folds = [(np.flatnonzero(np.isin(parents, a).all(axis=1)), b) for a, b in folds]
            settings[path] = folds
    return settings


def _folds(
    cv: Any, y: Labels, groups: Labels | None, complete: bool, rng: np.random.Generator
) -> Folds:
    if hasattr(cv, "get_n_splits"):
        if cv.get_metadata_routing().consumes("split", ["groups"]):
            return list(cv.split(y, y, groups))
        cv = getattr(cv, "cvargs", vars(cv)).get("n_splits")
    if not isinstance(count := cv or _FOLDS, int):
        return []
    if complete:
        part = stratified_group_split(y, groups, np.ones(count), rng)
        held_out = [part == index for index in np.unique(part)]
    else:
        held_out = inner_folds(y, groups, rng, count)
    return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in held_out]


def inner_splitters(estimator: Any) -> list[Any]:
    """The estimators within this one, or among the values that it searches, that take groups."""
    parts = _parts(estimator, lambda part: part.get_params(deep=False))
    return [part for part in parts if has_fit_parameter(part, "groups")]


def fit_with_groups(estimator: Any, X: Any, y: Any, groups: Any, **extras: Any) -> bool:
    """Fit it, passing the groups down by scikit-learn's metadata routing. Says if they arrived."""
    with config_context(enable_metadata_routing=True):
        if routed := _ask_for_groups(estimator):
            estimator.fit(X, y, groups=groups, **extras)
    if not routed:
        estimator.fit(X, y, **extras)
    # A request points back at its estimator, which no saved file can hold. There is no public way
    # to withdraw one.
    for part in list(_parts(estimator, vars)):
        vars(part).pop("_metadata_request", None)
    return routed


def _ask_for_groups(estimator: Any) -> bool:
    try:
        for part in inner_splitters(estimator):
            part.set_fit_request(groups=True)
        return bool(get_routing_for_object(estimator).consumes("fit", ["groups"]))
    except AttributeError, NotImplementedError:
        return False


def _parts(value: Any, opened: Callable[[Any], Any], top: bool = True) -> Iterator[Any]:
    """The estimators within one. `opened` gives what an estimator holds."""
    if hasattr(value, "fit") and hasattr(value, "get_params") and not isinstance(value, type):
        yield from () if top else [value]
        value = opened(value)
    held = value.values() if isinstance(value, dict) else value
    for item in held if isinstance(value, dict | list | tuple) else ():
        yield from _parts(item, opened, top=False)
