"""What every step shares: checks, and the band axis."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import median_filter
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from leafboard_datasets import Floats, Ints

_GAP = 3


class Step(TransformerMixin, BaseEstimator):
    """Base of the steps. A subclass supplies `_apply`, and `_learn` if it needs it.

    Attributes:
        axis: Each band's position, in any order. By default 1, 2, 3 and so on.
        axis_: The positions of the bands that it returns, which are always ascending.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {}

    def __init__(self, axis: ArrayLike | None = None) -> None:
        self.axis = axis

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Learn from spectra (rows, bands)."""
        self._validate_params()
        values = validate_data(self, X, dtype=np.float64)
        bands = values.shape[1]
        axis = np.arange(1.0, bands + 1) if self.axis is None else np.asarray(self.axis, float)
        if axis.shape != (bands,):
            raise ValueError(f"The axis has {axis.size} positions for {bands} bands.")
        self.order_ = np.argsort(axis, kind="stable")
        self.axis_: Floats = axis[self.order_]
        self._learn(values[:, self.order_])
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The processed spectra, shape (rows, len(axis_))."""
        check_is_fitted(self)
        values = validate_data(self, X, reset=False, dtype=np.float64)
        return self._apply(np.take(values, self.order_, axis=1))

    def _learn(self, X: Floats) -> None:
        """Learn from spectra in ascending order, and change `axis_` if the step does."""

    def _apply(self, X: Floats) -> Floats:
        raise NotImplementedError


def segments(axis: Floats) -> list[Ints]:
    """The bands of an ascending axis, cut wherever a step is over three times those around it."""
    steps = np.diff(axis)
    usual = median_filter(steps, size=9, mode="mirror") if len(steps) else steps
    return np.split(np.arange(len(axis)), np.flatnonzero(steps > _GAP * usual) + 1)
