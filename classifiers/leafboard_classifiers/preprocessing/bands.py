"""Steps that leave fewer bands."""

import math
from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from leafboard_classifiers.constraints import at_least
from leafboard_classifiers.preprocessing.step import Step, segments
from leafboard_datasets import Floats


class BandRange(Step):
    """Keeps the bands from `start` to `end` of the axis, both included, in either order."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"start": [Real], "end": [Real]}

    def __init__(
        self, start: float = -math.inf, end: float = math.inf, axis: ArrayLike | None = None
    ) -> None:
        self.start = start
        self.end = end
        self.axis = axis

    def _learn(self, X: Floats) -> None:
        low, high = sorted((self.start, self.end))
        self.kept_ = (low <= self.axis_) & (self.axis_ <= high)
        if not self.kept_.any():
            raise ValueError(
                f"range {low:g} to {high:g} holds no band of an axis from {self.axis_[0]:g} to "
                f"{self.axis_[-1]:g}"
            )
        self.axis_ = self.axis_[self.kept_]

    def _apply(self, X: Floats) -> Floats:
        return X[:, self.kept_]


class Binning(Step):
    """Averages each `size` neighbouring bands. A bin ends early at a gap in the axis."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"size": [at_least(1)]}

    def __init__(self, size: int = 2, axis: ArrayLike | None = None) -> None:
        self.size = size
        self.axis = axis

    def _learn(self, X: Floats) -> None:
        self.starts_ = np.concatenate([bands[:: self.size] for bands in segments(self.axis_)])
        self.axis_ = self._apply(self.axis_[None])[0]

    def _apply(self, X: Floats) -> Floats:
        means: Floats = np.add.reduceat(X, self.starts_, axis=1) / np.diff(
            [*self.starts_, X.shape[1]]
        )
        return means
