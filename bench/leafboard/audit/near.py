"""Near-copies: samples far closer to each other than this dataset's neighbours usually are.

No fixed similarity would do, since most leaf spectra correlate above 0.999 with some other.
"""

from collections.abc import Iterator

import numpy as np

from leafboard_datasets import Floats, Ints

_NEIGHBOURS = 10
_CHANCE = 0.002
_LOOSEST_RATIO = 0.4
_FEWEST_BANDS_FOR_SHAPE = 30
_SLOPES = 64
_LEAF_ROWS = 2048
_TREES = 3


def near_copies(X: Floats, spectra: bool) -> Ints:
    """Pairs (pairs, 2) of rows of X (rows, bands), the lower first. Rows must be distinct.

    A pair's distance is divided by the distance to the tenth neighbour of either. Among points
    scattered in d dimensions, a ratio below t has a chance of about t ** d. So d is estimated
    from the neighbours, and the limit set where that chance is small.
    """
    if len(X) < 3 * _NEIGHBOURS // 2:
        return np.empty((0, 2), dtype=int)
    points = _shapes(X) if spectra and X.shape[1] >= _FEWEST_BANDS_FOR_SHAPE else _standardised(X)
    rng = np.random.default_rng(0)
    pairs = [
        rows[_close_pairs(points[rows])]
        for _ in range(1 if len(X) <= _LEAF_ROWS else _TREES)
        for rows in _leaves(points, np.arange(len(X)), rng)
    ]
    return np.unique(np.sort(np.concatenate(pairs), axis=1), axis=0)


def _shapes(X: Floats) -> Floats:
    """Smoothed slopes of unit length, which a new scan's gain, offset and noise hardly move."""
    bands = X.shape[1]
    centres = np.linspace(0, bands - 1, min(_SLOPES, bands // 2) + 1)
    windows = np.exp(-0.5 * ((np.arange(bands)[:, None] - centres) / (0.6 * centres[1])) ** 2)
    slopes = X @ np.diff(windows / windows.sum(axis=0), axis=1)
    slopes -= slopes.mean(axis=1, keepdims=True)
    shapes: Floats = slopes / np.maximum(np.linalg.norm(slopes, axis=1, keepdims=True), 1e-300)
    return shapes


def _standardised(X: Floats) -> Floats:
    spread = X.std(axis=0)
    points: Floats = (X - X.mean(axis=0)) / np.where(spread > 0, spread, 1)
    return points


def _leaves(points: Floats, rows: Ints, rng: np.random.Generator) -> Iterator[Ints]:
    """Halve the rows along random directions, which seldom parts near-copies, until few remain."""
    if len(rows) <= _LEAF_ROWS:
        yield rows
        return
    along = points[rows] @ np.subtract(*points[rng.choice(rows, 2, replace=False)])
    for half in np.array_split(rows[np.argsort(along)], 2):
        yield from _leaves(points, half, rng)


def _close_pairs(points: Floats) -> Ints:
    points = points - points.mean(axis=0)
    norms = np.sum(points**2, axis=1)
    squared = (-2 * points) @ points.T
    squared += norms
    np.fill_diagonal(squared, np.inf)
    nearest = np.partition(squared, _NEIGHBOURS - 1, axis=1)[:, :_NEIGHBOURS] + norms[:, None]
    nearest = np.maximum(np.sort(nearest, axis=1), 1e-12 * norms.mean() + 1e-300)
    # From the fifth neighbour to the tenth the count doubles, so the distance grows 2 ** (1 / d).
    growth = np.median(nearest[:, -1] / nearest[:, _NEIGHBOURS // 2 - 1])
    limit = min(_CHANCE ** np.log2(growth), _LOOSEST_RATIO**2) * nearest[:, -1]
    some = np.flatnonzero(nearest[:, 0] < limit)
    row, other = np.nonzero(
        squared[some] + norms[some, None] < np.minimum(limit[some, None], limit)
    )
    return np.column_stack([some[row], other])
