"""The candidates for the ensemble, as data."""

from typing import NamedTuple

import numpy as np

from leafboard_datasets import Floats

_FEWEST_BANDS = 24


class Recipe(NamedTuple):
    """One way to look at the rows.

    Attributes:
        level: See `Basis`.
        derivative: How many times to take differences along the bands.
        smoothing: The width of a Gaussian filter, in bands.
        scaling: Divide each band by its "spread" or by its "noise"; "robust" is by the spread,
            with outliers tamed.
        gamma: The Gaussian kernel is exp(-gamma) at the median distance. 0 is the linear kernel.
        whitening: For a Gaussian kernel, the power of the leading variances that is divided out:
            0 is none, and 1 makes them equal.
        directions: For a Gaussian kernel, how many principal components to keep.
        part: Which part of the bands to keep, counted from 1, and of how many.
    """

    level: str
    derivative: int = 0
    smoothing: float = 0
    scaling: str = "spread"
    gamma: float = 0
    whitening: float = 0.6
    directions: int = 100
    part: tuple[int, int] = (1, 1)

    def __str__(self) -> str:
        words = (
            f"RBF({self.gamma:g}) on" if self.gamma else "linear on",
            "whitened" * bool(self.gamma and self.whitening),
            {"noise": "noise-scaled", "robust": "robust"}.get(self.scaling),
            {"raw": "values", "snv": "SNV", "log": "log"}[self.level],
            f"d{self.derivative}" * bool(self.derivative),
            f"smoothed({self.smoothing:g})" * bool(self.smoothing),
            "part {}/{}".format(*self.part) * (self.part[1] > 1),
        )
        return " ".join(filter(None, words))


_LEVELS = ("raw", "snv", "log")


def _in_parts(recipe: Recipe, parts: int) -> list[Recipe]:
    return [recipe._replace(part=(part + 1, parts)) for part in range(parts)]


_LINEAR = (
    Recipe("raw"),
    Recipe("log", 2, 3),
    *(Recipe(level, 1) for level in ("snv", "log")),
    *(Recipe(level, 0, 0, "noise") for level in _LEVELS),
    *(Recipe(level, 1, 3, "noise") for level in ("snv", "log")),
    Recipe("log", 1, 1.5, "noise"),
    *(Recipe(level, 1, 1.5, "robust") for level in ("snv", "log")),
    *(Recipe(level, 2, 3, "robust") for level in _LEVELS),
    Recipe("log", 2, 2, "robust"),
    Recipe("snv", 3, 4, "robust"),
)
_GAUSSIAN = (
    Recipe("raw", gamma=1, whitening=0),
    Recipe("snv", 1, gamma=0.5, whitening=0, directions=256),
    Recipe("log", 0, 3, "robust", gamma=1, whitening=0),
    Recipe("log", 1, 1.5, gamma=0.5),
    Recipe("snv", 2, 3, gamma=0.5),
    Recipe("raw", 0, 3, "noise", gamma=0.5),
    Recipe("raw", 1, 3, "noise", gamma=0.5),
    Recipe("snv", 0, 0, "noise", gamma=0.5),
    Recipe("snv", 0, 3, "noise", gamma=0.5),
    Recipe("log", 0, 0, "noise", gamma=0.15),
    Recipe("log", 0, 0, "noise", gamma=1.5),
    Recipe("log", 0, 3, "noise", gamma=1.5),
    Recipe("log", 0, 3, "noise", gamma=2, whitening=0.4, directions=30),
    Recipe("log", 1, 3, "noise", gamma=0.15),
    Recipe("log", 1, 6, "noise", gamma=0.5),
    Recipe("log", 1, 6, "noise", gamma=1.5, directions=20),
)
_PARTS = (
    *_in_parts(Recipe("log", 0, 0, "noise", gamma=0.2), 2),
    *_in_parts(Recipe("log", 1, 3, "noise", gamma=0.2), 2),
    *_in_parts(Recipe("log", 1, 1.5, "noise", gamma=0.5), 3),
    *_in_parts(Recipe("log", 0, 0, "noise", gamma=0.5), 4),
    *_in_parts(Recipe("log", 1, gamma=0.3, whitening=0.3), 6),
)
FOR_SPECTRA = (*_LINEAR, *_GAUSSIAN, *_PARTS)

FOR_FEATURES = (
    *(Recipe(level) for level in _LEVELS),
    *(
        Recipe(level, gamma=gamma, whitening=whitening, directions=256)
        for level in ("raw", "log")
        for gamma, whitening in ((0.5, 0), (2, 0), (0.5, 0.6))
    ),
    Recipe("snv", gamma=1, whitening=0, directions=256),
)


def are_spectra(X: Floats) -> bool:
    """Whether the columns of X (rows, columns) are many, and most resemble the one before."""
    ranges = np.ptp(X, axis=0)
    live = X[:, ranges > 0] / ranges[ranges > 0]
    if live.shape[1] < _FEWEST_BANDS:
        return False
    standard = (live - live.mean(axis=0)) / live.std(axis=0)
    return bool(np.median((standard[:, 1:] * standard[:, :-1]).mean(axis=0)) > 0.5)
