"""The inputs that every family chooses from: a view of the spectra, whitened more or less."""

import math
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from leafboard_classifiers.preprocessing.chain import fit_chain, parse_chain
from leafboard_classifiers.preprocessing.whitening import Spread
from leafboard_classifiers.tuning.shortcuts import InnerFold
from leafboard_datasets import Floats, Ints, Mask

VIEWS = ("", "log", "log,d1:7", "snv,d1:7", "log,d2:11")
RIDGES: tuple[float, ...] = (10, 1, 0.1, 0.01, 0.001, 0.0001, 0.00001)
UNWHITENED = 1e6
"""A ridge so large that the bands are only standardised."""
_FEWEST_BANDS_TO_FILTER, _MOST_BANDS = 15, 600


class View:
    """Rows after a chain that uses no labels, with their spread in each inner fold."""

    def __init__(self, chain: str, X: Floats, y: Ints, folds: list[Mask]) -> None:
        self.chain, self.bands = chain, X.shape[1]
        self._folds = []
        for held in folds:
            spread = Spread.of(X[~held], y[~held])
            self._folds.append((spread, spread.along(X[~held]), y[~held], spread.along(X[held])))

    def whitened(self, ridge: float, as_bands: bool = False) -> Iterator[InnerFold]:
        """Each inner fold as `Whiten` would give it; unless `as_bands`, but for a rotation."""
        for spread, X, y, held in self._folds:
            gains = spread.gains(ridge)
            X, held = (
                (rows * gains) @ spread.directions if as_bands else rows * gains
                for rows in (X, held)
            )
            yield InnerFold(X, y, held, self.bands)


def views(X: Floats, y: Ints, axis: Floats | None, folds: list[Mask]) -> Iterator[View]:
    """Every view that suits these values (rows, bands). Without an `axis`, only they themselves."""
    if axis is None:
        yield View("", X, y, folds)
        return
    binning = [f"bin:{math.ceil(len(axis) / _MOST_BANDS)}"] * (len(axis) > _MOST_BANDS)
    steps = [view.split(",") for view in VIEWS]
    steps = [each for each in steps if len(each) == 1 or len(axis) >= _FEWEST_BANDS_TO_FILTER]
    barred = {"", "log"}
    with suppress(ValueError):
        fit_chain(parse_chain("log"), X, None, axis)
        barred = {""}
    for chain in dict.fromkeys(",".join(s for s in binning + v if s not in barred) for v in steps):
        yield View(chain, np.asarray(fit_chain(parse_chain(chain), X, None, axis)[1]), y, folds)
