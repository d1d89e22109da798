"""Every penalty's fit to any number of rows, from sums that are gathered a chunk at a time."""

import numpy as np
from scipy import linalg

from leafboard_classifiers.ensemble import ridge
from leafboard_classifiers.ensemble.member import CHUNK, Basis, at_level
from leafboard_classifiers.ensemble.ridge import PENALTIES, Path
from leafboard_classifiers.splits import inner_folds
from leafboard_datasets import Floats, Ints

_FOLDS = 3
_MOST_SCORED_PER_FOLD = 3000


class InnerFolds:
    """Fits bases that were learned from a sample of these rows, in time linear in their number.

    A kernel is approximated through its landmarks (Nyström's method). The attributes are those
    of `LeaveGroupOut`.
    """

    def __init__(
        self, X: Floats, y: Ints, groups: Ints, classes: int, rng: np.random.Generator
    ) -> None:
        self._X, self._y, self._classes = X, y, classes
        folds = inner_folds(y, groups, rng, _FOLDS) or inner_folds(y, None, rng, _FOLDS)
        self._folds = [np.flatnonzero(fold) for fold in folds]
        self._never_held = np.flatnonzero(~np.any(folds, axis=0))
        self._scored = [rng.permutation(fold)[:_MOST_SCORED_PER_FOLD] for fold in self._folds]
        self.y = y[np.concatenate(self._scored)]
        left = [np.bincount(y[~fold], minlength=classes) for fold in folds]
        self.counts = np.repeat(left, [len(rows) for rows in self._scored], axis=0).astype(float)

    def path(self, basis: Basis) -> Path:
        """Ridge regression on the basis, with a free intercept."""
        parts = [self._moments(basis, fold) for fold in self._folds]
        total = sum(parts, self._moments(basis, self._never_held))
        norm = self._norm(basis, total)
        held_out = []
        for part, rows in zip(parts, self._scored, strict=True):
            weights, offsets = self._solve(total - part, norm)
            held_out.append(self._features(basis, rows) @ weights + offsets)
        return Path(np.concatenate(held_out, axis=2), *self._solve(total, norm))

    def _features(self, basis: Basis, rows: Ints) -> Floats:
        return basis.features(at_level(self._X[rows], basis.level, basis.dark))

    def _moments(self, basis: Basis, rows: Ints) -> Floats:
        """Summed products of the columns: a one, the one-hot labels, then the features."""
        total = np.zeros(())
        for chunk in np.array_split(rows, len(rows) // (8 * CHUNK) + 1):
            labels = np.eye(self._classes)[self._y[chunk]]
            columns = np.hstack([np.ones((len(chunk), 1)), labels, self._features(basis, chunk)])
            total = total + columns.T @ columns
        return total

    def _norm(self, basis: Basis, moments: Floats) -> Floats:
        """The matrix that measures the slopes' size, scaled as `PENALTIES` expects."""
        if basis.landmarks is None:
            variances = np.diag(_scatter(moments))[self._classes :] / moments[0, 0]
            return float(variances.sum()) * np.eye(len(variances))
        kernel = basis.similarities(basis.landmarks)
        return float(1 - kernel.mean()) * kernel

    def _solve(self, moments: Floats, norm: Floats) -> tuple[Floats, Floats]:
        c, scatter = self._classes, _scatter(moments)
        gram, cross = scatter[c:, c:], scatter[c:, :c]
        # Enough to outweigh the rounding of the sums, so that the system is positive definite.
        gram[np.diag_indices(len(gram))] += 1e-14 * np.trace(moments) + 1e-9
        factors = (
            linalg.cho_factor((gram + penalty * norm).T, overwrite_a=True, check_finite=False)
            for penalty in PENALTIES
        )
        slopes = np.array([linalg.cho_solve(f, cross, check_finite=False) for f in factors])
        inverse = ridge.inverse_scatter(scatter[:c, :c] - cross.T @ slopes)
        counts, mean = moments[0, 1 : c + 1], moments[0, c + 1 :] / moments[0, 0]
        return ridge.readings(slopes, mean, inverse, counts)


def _scatter(moments: Floats) -> Floats:
    """The summed products about the mean, of all columns but the first."""
    scatter: Floats = moments[1:, 1:] - np.outer(moments[0, 1:], moments[0, 1:] / moments[0, 0])
    return scatter
