"""The search: a cheap probe ranks the inputs, then the model itself tries the best of them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from scipy.ndimage import convolve1d

from leafboard_classifiers.spaces import Space
from leafboard_classifiers.tuning.inputs import FEWEST_BANDS, RIDGES, Input, View
from leafboard_classifiers.tuning.shortcuts import SHORTCUTS, InnerFold, nearest_mean
from leafboard_datasets import Floats, Ints

_SHARPNESSES = np.geomspace(0.03, 100, 24)
# As a log of odds. Far smaller ones would underflow, which is slow.
_NEGLIGIBLE = -30
# Normalising usually helps, so an input without it must be better by this much.
_MARGIN_FOR_NORMALISING = 0.01

Scorer = Callable[[Input, InnerFold, dict[str, Any]], Floats]


class Choice(NamedTuple):
    """An input and settings, with their loss on the held-out rows."""

    loss: float
    input: Input
    settings: dict[str, Any]


def shortlist(views: Iterable[View], truth: Ints, count: int) -> list[Input]:
    """The `count` best inputs by the probe. Of equals, the first, which is the plainest.

    `truth` has the class codes of the inner folds' held rows, fold after fold.
    """
    best: list[Choice] = []
    for view in views:
        for normalise in (True, False) if view.bands >= FEWEST_BANDS else (False,):
            inputs = [Input(view, ridge, normalise) for ridge in RIDGES]
            losses = [
                brier(np.vstack([*map(nearest_mean, i.rotated_folds())]), truth) for i in inputs
            ]
            # A ridge counts together with those beside it, since a lone dip is mostly luck.
            steadied = convolve1d(losses, [0.25, 0.5, 0.25], mode="nearest")
            steadied += 0 if normalise else _MARGIN_FOR_NORMALISING
            best += [Choice(loss, i, {}) for loss, i in zip(steadied, inputs, strict=True)]
        best = sorted(best, key=_loss)[:count]
    return [choice.input for choice in best]


def search(
    space: Space, inputs: Sequence[Input], truth: Ints, scores_of: Scorer, defaults: dict[str, Any]
) -> Choice:
    """The best of these inputs with the best of the grid, by the model itself.

    Args:
        scores_of: Fits the model, for a space without a shortcut.
        defaults: Its settings outside the grid, for a shortcut.
    """
    if len(inputs) == 1 and not space.grid:
        return Choice(0, inputs[0], {})

    def tried(input: Input) -> Iterator[Choice]:
        grid = points(space, input.view.bands)
        if space.shortcut:
            shared = SHORTCUTS[space.shortcut]
            folds = [
                [*shared(fold, [defaults | p for p in grid])] for fold in input.rotated_folds()
            ]
        else:
            folds = [[scores_of(input, f, p) for p in grid] for f in input.folds()]
        for point, scores in zip(grid, zip(*folds, strict=True), strict=True):
            yield Choice(brier(np.vstack(scores), truth), input, point)

    return min((choice for input in inputs for choice in tried(input)), key=_loss)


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
    by_class = np.ascontiguousarray(scores.T, float)  # NumPy is slow along a short last axis.
    gaps = (by_class - by_class.max(axis=0)) / (np.sqrt(by_class.var(axis=0).mean()) or 1)
    odds = np.multiply.outer(_SHARPNESSES, gaps)
    np.exp(odds.clip(_NEGLIGIBLE, out=odds), out=odds)
    total, squares = odds.sum(axis=1), np.einsum("scr,scr->sr", odds, odds)
    losses = 1 + (squares / total - 2 * odds[:, y, np.arange(len(y))]) / total
    return float(losses.mean(axis=1).min())


def _loss(choice: Choice) -> float:
    # So that rounding, as of another unit, decides no tie.
    return round(choice.loss, 6)
