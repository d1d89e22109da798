"""The search: a cheap probe ranks the inputs, then the model itself tries the best of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from leafboard_classifiers.registry import Space
from leafboard_classifiers.tuning.inputs import View
from leafboard_classifiers.tuning.shortcuts import SHORTCUTS, InnerFold, nearest_mean
from leafboard_datasets import Floats, Ints

_SHARPNESSES = np.geomspace(0.03, 100, 24)


class Choice(NamedTuple):
    """An input and settings, with their loss on the held-out rows."""

    loss: float
    view: View
    ridge: float
    settings: dict[str, Any]


def search(
    space: Space,
    views: Iterable[View],
    ridges: Sequence[float],
    truth: Ints,
    defaults: dict[str, Any],
    scores_of: Callable[[InnerFold, dict[str, Any]], Floats],
) -> Choice:
    """The choice with the least loss. Of equals, the first, which is the plainest.

    Args:
        truth: The class codes of the inner folds' held rows, fold after fold.
        defaults: The model's settings outside the grid.
        scores_of: Fits the model itself, for a space without a shortcut.
    """
    probed = [
        Choice(brier(np.vstack([*map(nearest_mean, view.whitened(ridge))]), truth), view, ridge, {})
        for view in views
        for ridge in ridges
    ]
    shortlist = sorted(probed, key=_loss)[: space.inputs]
    if len(shortlist) == 1 and not space.grid:
        return shortlist[0]

    def tried(view: View, ridge: float) -> Iterator[Choice]:
        grid = points(space, view.bands)
        if space.shortcut:
            shared = SHORTCUTS[space.shortcut]
            folds = [[*shared(f, [defaults | p for p in grid])] for f in view.whitened(ridge)]
        else:
            folds = [[scores_of(f, p) for p in grid] for f in view.whitened(ridge, as_bands=True)]
        for point, scores in zip(grid, zip(*folds, strict=True), strict=True):
            yield Choice(brier(np.vstack(scores), truth), view, ridge, point)

    return min((each for c in shortlist for each in tried(c.view, c.ridge)), key=_loss)


def points(space: Space, bands: int) -> list[dict[str, Any]]:
    """Every combination of the grid's values, for an input of so many bands."""
    grid = {
        name: [float(f"{v / bands:.2g}") for v in values] if name in space.per_band else values
        for name, values in space.grid.items()
    }
    return [dict(zip(grid, point, strict=True)) for point in product(*grid.values())]


def brier(scores: Floats, y: Ints) -> float:
    """The Brier score of scores (rows, classes), at whatever sharpness of softmax suits them best.

    It is far steadier than a count of errors, and needs no probabilities.
    """
    centred = scores - scores.mean(axis=1, keepdims=True)
    shares = softmax(_SHARPNESSES[:, None, None] * centred / (centred.std() or 1), axis=2)
    return float(np.sum((shares - np.eye(scores.shape[1])[y]) ** 2, axis=2).mean(axis=1).min())


def _loss(choice: Choice) -> float:
    # So that rounding, as of another unit, decides no tie.
    return round(choice.loss, 6)
