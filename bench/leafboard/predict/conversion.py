"""What resampling, or filling a gap, does to one model's answers.

A model keeps probes: simulated spectra that vary as its training data did. Converting those shows
what the conversion gets wrong. Such errors are then added to the new samples, to see whether their
classes hold. The probes' own classes would not do, since a model is too sure of its training data.
"""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline

from leafboard.modelfile.trained import Trained
from leafboard.predict.matching import Match, described
from leafboard_classifiers import segments
from leafboard_datasets import DataError, Floats, Ints, Mask, resampled

_PROBES = 100
_TRIES = 1000
# Less than the 5% that we promise, since it is an estimate.
_MOST_CHANGED = 0.03
# A row must bear more than the errors that were seen, and their opposites: of many rows that a
# gap spoils, a few would pass a milder test by luck.
_STRAINS = np.tile([1.5, -1.5], 16)[:, None]
_MOST_ROWS = 1000
_CELLS_AT_ONCE = 1_000_000


def draw_probes(X: NDArray[Any], y: Ints, rng: np.random.Generator) -> NDArray[np.float32]:
    """Draws (probes, bands) from a normal distribution with each class's mean and covariance."""
    classes = np.sort(y)[np.linspace(0, len(y) - 1, _PROBES).astype(int)]
    probes = np.empty((_PROBES, X.shape[1]), np.float32)
    for code in np.unique(classes):
        rows = X[rng.permutation(np.flatnonzero(y == code))[:_MOST_ROWS]]
        weights = rng.normal(0, len(rows) ** -0.5, (np.sum(classes == code), len(rows)))
        probes[classes == code] = rows.mean(axis=0) + weights @ (rows - rows.mean(axis=0))
    return rng.permutation(probes)


def splined(X: Floats, axis: Floats, positions: Floats) -> Floats:
    """The best guess at spectra (rows, len(axis)) at other positions: cubic, but not over a gap."""
    values = resampled(np.asarray(X, float), axis, np.asarray(positions, float)).copy()
    for bands in (bands for bands in segments(axis) if len(bands) > 3):
        within = (axis[bands[0]] < positions) & (positions < axis[bands[-1]])
        within &= ~np.isin(positions, axis)
        values[:, within] = CubicSpline(axis[bands], X[:, bands], axis=1)(positions[within])
    return values


class Conversion:
    """How new values become a model's, and whether the model can bear that."""

    def __init__(self, trained: Trained, match: Match) -> None:
        self._trained, self.match = trained, match
        self._own, self._axis = (np.asarray(axis, float) for axis in (match.own, match.axis))
        self._harmless: dict[bytes, bool] = {}

    def check(self, source: str, glimpse: Floats) -> None:
        """Refuse a resampling that would change the class of too many samples like these."""
        if self.match.own is None or np.array_equal(self._own, self._axis):
            return
        if not len(X := self.match.apply(glimpse)[0]):
            return
        if (changed := self._changed(X, np.zeros(len(self._own), dtype=bool))) > _MOST_CHANGED:
            raise DataError(
                f"{source} has other bands than the model's {described(self._axis)}, and this "
                f"model is sensitive to that: resampling would change the class of about "
                f"{changed:.0%} of the samples.\nFit it again with --bands-of {source}, which "
                "trains it on these bands."
            )

    def reliable(self, X: Floats, gaps: Mask, codes: Ints) -> Mask:
        """Which filled rows X (rows, model's bands) keep their class, whatever was missing.

        `gaps` (rows, data's bands) marks the cells that were filled.
        """
        patterns, first, pattern, counts = np.unique(
            np.packbits(gaps, axis=1), True, True, True, axis=0
        )
        keys = [each.tobytes() for each in patterns]
        # A band that is dead throughout a cube is judged once, if that is enough.
        for k in np.flatnonzero(counts >= _TRIES // 5):
            if keys[k] not in self._harmless:
                changed = self._changed(X[pattern == k], gaps[first[k]])
                self._harmless[keys[k]] = changed <= _MOST_CHANGED / 5
        reliable = np.array([self._harmless.get(key, False) for key in keys])[pattern]
        doubted = np.flatnonzero(~reliable)
        step = max(_CELLS_AT_ONCE // (len(_STRAINS) * X.shape[1]), 1)
        for rows in (doubted[at : at + step] for at in range(0, len(doubted), step)):
            kinds, kind = np.unique(pattern[rows], return_inverse=True)
            errors = np.array(
                [_STRAINS * self._errors(gaps[first[k]], len(_STRAINS)) for k in kinds]
            )
            tried = self._trained.answer((X[rows, None] + errors[kind]).reshape(-1, X.shape[1]))
            reliable[rows] = (tried.codes.reshape(len(rows), -1) == codes[rows, None]).all(axis=1)
        return np.asarray(reliable)

    def _changed(self, X: Floats, gap: Mask) -> float:
        """The share of converted rows whose class the conversion's errors would change."""
        X, tries = X[:_TRIES], np.arange(_TRIES)
        rows = tries % len(X)
        errors = self._errors(gap, _PROBES)[(tries + tries // len(X)) % _PROBES]
        before, after = (self._trained.answer(each).codes for each in (X.copy(), X[rows] + errors))
        return float(np.mean(before[rows] != after))

    def _errors(self, gap: Mask, count: int) -> Floats:
        """What some probes lose by being measured with this gap, filled and resampled."""
        filled = resampled(self._measured[:count, ~gap], self._own[~gap], self._own)
        return self._probes[:count] - resampled(filled, self._own, self._axis)

    @cached_property
    def _measured(self) -> Floats:
        """The probes as the new instrument would give them.

        Between their bands they are unknown, by about as much as a spline and a line disagree.
        """
        guess, rng = splined(self._probes, self._axis, self._own), np.random.default_rng(0)
        bend = guess - resampled(self._probes, self._axis, self._own)
        noise = np.sqrt(np.mean(bend**2, axis=0)) * rng.normal(size=bend.shape)
        return np.asarray(guess + noise + bend * rng.normal(size=(len(bend), 1)))

    @cached_property
    def _probes(self) -> Floats:
        """A file without any has its class means and its principal components to draw from."""
        trained, domain = self._trained, self._trained.domain
        if trained.probes is not None:
            return trained.probes.astype(float)
        rng, bands = np.random.default_rng(0), len(domain.mean)
        centres = domain.mean[None] if trained.check is None else trained.check[0]
        along = rng.normal(size=(_PROBES, len(domain.spread))) * domain.spread @ domain.components
        beside = rng.normal(size=(_PROBES, bands)) * domain.limits[1] / (10 * np.sqrt(bands))
        return np.asarray(rng.choice(centres, _PROBES) + (along + beside) * domain.scale)
