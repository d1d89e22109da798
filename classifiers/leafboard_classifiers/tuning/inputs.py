"""The inputs that every family chooses from: a view of the spectra, whitened more or less."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import starmap
from typing import Any, NamedTuple

import numpy as np
from sklearn.preprocessing import StandardScaler

from leafboard_classifiers.preprocessing.chain import apply_chain, fit_chain, parse_chain
from leafboard_classifiers.preprocessing.intensity import has_logarithm, normalised
from leafboard_classifiers.preprocessing.step import Step
from leafboard_classifiers.preprocessing.whitening import Spread
from leafboard_classifiers.tuning.shortcuts import InnerFold
from leafboard_datasets import Floats, Ints, Mask

# Each chain, and whether its bands are whitened by their noise.
VIEWS = {
    "": False,
    "log": True,
    "snv,d1:7": False,
    "log,d1:15": True,
    "log,d1:3": False,
    "log,d2:11": False,
}
RIDGES: tuple[float, ...] = (10, 1, 0.1, 0.01, 0.001, 0.0001, 0.00001)
FEWEST_BANDS = 15
"""With fewer, a filter or a normalisation would lose too much."""
_MOST_BANDS = 600
_single = partial(np.asarray, dtype=np.float32)


class View:
    """The inner folds after a `chain` of steps, and whether to whiten them by their noise."""

    def __init__(self, chain: str, folds: list[InnerFold], by_noise: bool = False) -> None:
        self.chain, self.folds, self.by_noise, self.bands = chain, folds, by_noise, folds[0].bands

    @cached_property
    def decomposed(self) -> list[tuple[Spread, InnerFold]]:
        """Each inner fold's spread, and its rows along that. It serves every ridge."""
        spreads = [Spread.of(fold.X, fold.y, self.by_noise) for fold in self.folds]
        # Once they are rotated, single precision loses no faint direction, and takes half the time.
        pairs = zip(spreads, self.folds, strict=True)
        return [(spread, fold.after(spread.along).after(_single)) for spread, fold in pairs]


class Input(NamedTuple):
    """A view, whitened with a `ridge` unless that is None, and then perhaps normalised."""

    view: View
    ridge: float | None = None
    normalise: bool = False

    @property
    def chain(self) -> str:
        """The steps that make it."""
        steps = [self.view.chain]
        if self.ridge is not None:
            name = "whiten-noise" if self.view.by_noise else "whiten"
            steps.append(f"{name}:{np.format_float_positional(self.ridge, trim='-')}")
        return ",".join(filter(None, [*steps, "normalise" * self.normalise])) or "none"

    def folds(self) -> list[InnerFold]:
        """Each inner fold as the chain would give it."""
        if self.ridge is None:
            return self.view.folds
        pairs = zip(self.view.decomposed, self.rotated_folds(), strict=True)
        return [fold.after(spread.as_bands) for (spread, _), fold in pairs]

    def rotated_folds(self) -> list[InnerFold]:
        """The same but for a rotation, which saves time. What is not whitened is standardised."""
        if self.ridge is None:
            return [fold.after(StandardScaler().fit(fold.X).transform) for fold in self.view.folds]
        folds = []
        for spread, fold in self.view.decomposed:
            fold = fold.after(partial(np.multiply, _single(spread.gains(self.ridge))))
            folds.append(
                fold.after(partial(normalised, bands=fold.bands)) if self.normalise else fold
            )
        return folds


class InnerSplit(NamedTuple):
    """Training values (rows, bands) with class codes, and the rows that each inner fold holds out.

    The `given` steps come before any that tuning chooses.
    """

    X: Floats
    y: Ints
    held: list[Mask]
    axis: Floats | None = None
    given: Sequence[Any] = ()

    @property
    def truth(self) -> Ints:
        """The class codes of the held rows, fold after fold."""
        return np.concatenate([self.y[held] for held in self.held])

    def view(self, chain: str = "", by_noise: bool = False) -> View:
        """The inner folds after the given steps and then `chain`."""
        X, y, steps = self.X, self.y, [*self.given, *parse_chain(chain)]
        if all(isinstance(step, Step) for step in steps):
            # These never see a label, so the folds can share their work.
            X, steps = fit_chain(steps, X, None, self.axis)[1], []
        folds = []
        for held in self.held:
            fitted, Z = fit_chain(steps, X[~held], y[~held], self.axis)
            folds.append(InnerFold(Z, y[~held], apply_chain(fitted, X[held]), Z.shape[1]))
        return View(chain, folds, by_noise)

    def views(self) -> Iterator[View]:
        """Every view that suits the values. Those that lie on no axis have only one."""
        X = fit_chain(self.given, self.X, self.y, self.axis)[1]
        on_axis = X.shape[1] == self.X.shape[1] or all(isinstance(s, Step) for s in self.given)
        if self.axis is None or not on_axis:
            yield self.view()
            return
        bands, barred = X.shape[1], {""} if has_logarithm(X) else {"", "log"}
        binning = [f"bin:{math.ceil(bands / _MOST_BANDS)}"] * (bands > _MOST_BANDS)
        suited = VIEWS if bands >= FEWEST_BANDS else {"": False, "log": False}
        chains = (
            (",".join(step for step in binning + view.split(",") if step not in barred), by_noise)
            for view, by_noise in suited.items()
        )
        yield from starmap(self.view, dict.fromkeys(chains))
