"""Ruined scans: a white panel, a closed shutter, a spectrum in another unit.

The limits are far beyond any leaf, so that a sample is never set aside for being hard.
"""

import numpy as np

from leafboard_datasets import Floats, Ints, Labels

FAULTS = ("", "flat or far too faint", "far too large", "far from all the others")
_FEWEST_BANDS, _MOST_BANDS = 5, 64
_FACTOR = 10
_MOST_OF_A_CLASS = 0.2


def scan_faults(X: Floats, y: Labels) -> Ints:
    """For each spectrum (rows, bands), its fault as an index into `FAULTS`: usually 0.

    Each is judged against its own class, since a class may well be soil, or a white panel.
    """
    faults = np.zeros(len(X), dtype=int)
    if X.shape[1] < _FEWEST_BANDS:
        return faults
    X = X[:, :: -(-X.shape[1] // _MOST_BANDS)]
    classes: list[Ints] = [np.flatnonzero(y == label) for label in np.unique(y)]
    distances = _distances(X, classes)
    usual = _upper(distances)
    for rows in classes:
        if len(rows) < 3:
            continue
        far = distances[rows] > _FACTOR * (max(usual, _upper(distances[rows])) or np.inf)
        contrast = np.log(np.maximum(X[rows].std(axis=1), 1e-300))
        contrast -= np.median(contrast)
        limit = max(np.log(_FACTOR), 6 * np.median(np.abs(contrast)))
        found = np.select([contrast < -limit, contrast > limit, far], [1, 2, 3])
        # More than a few are a part of the class.
        if np.count_nonzero(found) <= max(1, _MOST_OF_A_CLASS * len(rows)):
            faults[rows] = found
    return faults


def _distances(X: Floats, classes: list[Ints]) -> Floats:
    """How far each row lies from its class's median in its worst third of the bands, or more."""
    residuals = np.empty(X.shape, np.float32)
    for rows in classes:
        centre = np.median(X[rows[:: len(rows) // 1000 + 1]], axis=0)
        residuals[rows] = np.minimum(np.abs(X[rows] - centre), 1e30)
    spread = np.median(residuals[:: len(X) // 2000 + 1], axis=0)
    if not spread.any():
        return np.zeros(len(X))
    scaled = residuals[:, spread > 0] / spread[spread > 0].astype(float)
    distances: Floats = np.sort(scaled, axis=1)[:, 2 * scaled.shape[1] // 3]
    return distances


def _upper(distances: Floats) -> float:
    return float(np.quantile(distances, 0.9, method="lower"))
