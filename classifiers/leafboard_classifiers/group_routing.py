"""Passing the groups down to the estimators that a search, a pipeline or an ensemble holds."""

from collections.abc import Callable, Iterator
from typing import Any

from sklearn import config_context
from sklearn.utils.metadata_routing import get_routing_for_object
from sklearn.utils.validation import has_fit_parameter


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
    except (AttributeError, NotImplementedError):
        return False


def _parts(value: Any, opened: Callable[[Any], Any], top: bool = True) -> Iterator[Any]:
    """The estimators within one. `opened` gives what an estimator holds."""
    if hasattr(value, "fit") and hasattr(value, "get_params") and not isinstance(value, type):
        yield from () if top else [value]
        value = opened(value)
    held = value.values() if isinstance(value, dict) else value
    for item in held if isinstance(value, dict | list | tuple) else ():
        yield from _parts(item, opened, top=False)
