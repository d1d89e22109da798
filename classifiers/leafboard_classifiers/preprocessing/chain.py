"""Chains of steps: their names, and fitting one while passing the axis along."""

import re
from collections.abc import Iterable, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple

from leafboard_classifiers.errors import ModelError
from leafboard_datasets import Floats, Labels, suggestion


class Named(NamedTuple):
    """A step as `--preprocess` knows it. The `arguments` follow its name, after colons."""

    target: str
    arguments: tuple[str, ...]
    settings: dict[str, int]
    summary: str


_FILTER = ("filters:SavitzkyGolay", ("window", "order"))
_WHITEN = ("whitening:Whiten", ("ridge",))
STEPS = {
    "absorbance": Named("intensity:Absorbance", (), {}, "log10(1/R) of reflectance"),
    "log": Named("intensity:Log", (), {}, "logarithm of any positive values"),
    "snv": Named("intensity:SNV", (), {}, "standard normal variate"),
    "normalise": Named("intensity:Normalise", (), {}, "vector normalisation"),
    "msc": Named("intensity:MSC", (), {}, "multiplicative scatter correction"),
    "detrend": Named("filters:WaveletDetrend", (), {}, "wavelet detrending"),
    "smooth": Named(*_FILTER, {}, "Savitzky-Golay smoothing; 11 and 2 by default"),
    "d1": Named(*_FILTER, {"derivative": 1}, "its first derivative"),
    "d2": Named(*_FILTER, {"derivative": 2}, "its second derivative"),
    "range": Named("bands:BandRange", ("start", "end"), {}, "keep part of the axis"),
    "bin": Named("bands:Binning", ("size",), {}, "average neighbouring bands; 2 by default"),
    "whiten": Named(*_WHITEN, {}, "whiten within classes; 0.01 by default"),
    "whiten-noise": Named(*_WHITEN, {"by_noise": True}, "the same, on bands scaled by their noise"),
}
CHAINS = {"none": "", "paper": "absorbance,snv,detrend,smooth"}


def parse_chain(text: str) -> list[Any]:
    """Unfitted transformers for a chain such as "range:400:1000,snv,d1:15".

    >>> parse_chain("snv, d1:15")
    [SNV(), SavitzkyGolay(derivative=1, window=15)]
    """
    steps = []
    for part in filter(None, (part.strip().lower() for part in text.split(","))):
        steps += parse_chain(CHAINS[part]) if part in CHAINS else [_step(part)]
    return steps


def fit_chain(
    steps: Iterable[Any], X: Floats, y: Labels | None, axis: Floats | None
) -> tuple[list[Any], Floats]:
    """Fitted clones of any transformers, and what they make of X.

    Each of our own steps gets the axis that the one before it left.
    """
    from sklearn.base import clone

    from leafboard_classifiers.preprocessing.step import Step

    fitted = [clone(step) for step in steps]
    for step in fitted:
        if isinstance(step, Step) and axis is not None and len(axis) == X.shape[1]:
            step.set_params(axis=axis)
        X = step.fit_transform(X, y)
        axis = getattr(step, "axis_", axis)
    return fitted, X


def apply_chain(steps: Sequence[Any], X: Floats) -> Floats:
    """What fitted steps make of X."""
    for step in steps:
        X = step.transform(X)
    return X


def _step(text: str) -> Any:
    name, *values = re.split(r"[:=]|(?<=\d)-", text)
    if name == "auto":
        raise ModelError('"auto" can only be the last step of a chain, as in range:400:900,auto.')
    if name not in STEPS:
        raise ModelError(
            f'There is no preprocessing step "{name}".{suggestion(name, [*STEPS, *CHAINS])} '
            f"The steps: {', '.join([*STEPS, *CHAINS])}."
        )
    named = STEPS[name]
    make = resolve_name(f"leafboard_classifiers.preprocessing.{named.target}")
    usage = ":".join([name, *map(str.upper, named.arguments)])
    try:
        numbers = [int(value) if value.isdecimal() else float(value) for value in values]
    except ValueError:
        raise ModelError(f'The step "{text}" needs numbers: {usage}.') from None
    if len(numbers) > len(named.arguments) or (name == "range" and len(numbers) < 2):
        raise ModelError(f'The step "{text}" should be written {usage}.')
    step = make(**named.settings, **dict(zip(named.arguments, numbers, strict=False)))
    try:
        step._validate_params()
    except ValueError as error:
        raise ModelError(f'The step "{text}" ({usage}): {str(error).rstrip(".")}.') from None
    return step
