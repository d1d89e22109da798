"""How much more alike some samples are than any two of their class."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.arrays import Floats, Ints

_COMPONENTS = 10
_MOST_BANDS = 100
_MOST_ROWS = 2000
# In standard errors. Many columns are tried on every table, and a false find changes its folds.
_SIGNIFICANT = 3.5


class Likeness:
    """Correlations between samples, once each class's own spectrum is taken away.

    Each is near 0 by chance and near 1 for replicates, and is given as 0 unless it is significant.

    Args:
        values: Shape (rows, bands), or a `Photo` for each row.
        y: Class codes from 0, shape (rows,).
    """

    def __init__(self, values: NDArray[Any], y: Ints) -> None:
        self._values, self.y = values, y

    @cached_property
    def scores(self) -> Floats:
        """The leading principal components within classes, of unit variance: (rows, components)."""
        X, y = self._values, self.y
        if X.ndim == 1:
            X = np.array([photo.thumbnail()[::2, ::2].ravel() for photo in X], np.float32)
        bins = np.arange(X.shape[1]) // -(-X.shape[1] // _MOST_BANDS)
        binning = (bins[:, None] == np.arange(bins[-1] + 1)).astype(float)
        some = slice(None, None, -(-len(X) // _MOST_ROWS))
        sample, scale = _robust(X[some] @ binning, y[some])
        axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1]
        kept = min(_COMPONENTS, max(2, len(X) // 10))
        scores = _robust(X @ (binning / scale @ axes[:, :kept]), y)[0]
        spread = scores.std(axis=0)
        return np.asarray(scores / np.where(spread > 0, spread, 1))

    def of_pairs(self, first: Ints, second: Ints) -> float:
        """Between each row of `first` and that of `second`."""
        products = np.mean(self.scores[first] * self.scores[second], axis=1)
        significant = products.sum() > _SIGNIFICANT * np.linalg.norm(products)
        return float(products.mean()) if significant else 0

    def within(self, unit: Ints, beyond_unit: bool = False) -> float:
        """The intraclass correlation of the rows that share a `unit` and a class.

        With `beyond_unit`, what a unit's rows share in all its classes does not count. That leaves
        nothing of a measuring day that only shifts every spectrum alike.
        """
        cell = np.unique(unit * (self.y.max() + 1) + self.y, return_inverse=True)[1]
        scores, fitted = self.scores, self.y.max() + 1
        if beyond_unit:
            for factor in (unit, self.y) * 10:
                scores = scores - means(scores, factor)[factor]
            fitted += unit.max()
        between, inside = cell.max() + 1 - fitted, len(cell) - cell.max() - 1
        if between < 1 or inside < 1:
            return 0
        explained = np.sum(means(scores, cell)[cell] ** 2)
        ratio = explained / between / max((np.sum(scores**2) - explained) / inside, 1e-12)
        # The logarithm of an F ratio is nearly normal.
        error = np.sqrt(2 * (1 / between + 1 / inside) / scores.shape[1])
        if ratio < np.exp(_SIGNIFICANT * error):
            return 0
        return float((ratio - 1) / (ratio - 1 + len(cell) / (cell.max() + 1)))


def means(values: Floats, codes: Ints) -> Floats:
    """The mean (codes, columns) of the rows of each code from 0."""
    sums = np.column_stack([np.bincount(codes, column) for column in values.T])
    return np.asarray(sums / np.maximum(np.bincount(codes), 1)[:, None])


def _robust(values: Floats, y: Ints) -> tuple[Floats, Floats]:
    """Residuals from each class's centre, which no ruined scan can dominate; and their scale."""
    residuals = np.empty(values.shape)
    for code in np.unique(y):
        rows = values[y == code]
        residuals[y == code] = rows - np.median(rows[:: -(-len(rows) // _MOST_ROWS)], axis=0)
    sizes = np.abs(residuals[:: -(-len(y) // _MOST_ROWS)])
    scale = np.quantile(sizes, 0.75, axis=0)
    scale = np.where(scale > 0, scale, np.inf)
    residuals = (residuals / scale).clip(-4, 4)
    return residuals - means(residuals, y)[y], scale
