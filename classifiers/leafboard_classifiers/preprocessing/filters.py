"""Steps that look along the axis. None reaches across a gap in it."""

import math
from typing import Any, ClassVar

import numpy as np
import pywt
from numpy.typing import ArrayLike
from scipy import sparse

from leafboard_classifiers.constraints import at_least
from leafboard_classifiers.preprocessing.step import Step, segments
from leafboard_datasets import Floats

_WAVELET = "db4"


class SavitzkyGolay(Step):
    """Smoothing or a derivative, from a polynomial fitted around each band.

    On an even axis it equals SciPy's filter. Unlike that, and chemotools's, it fits at the bands'
    true positions, so an uneven axis gives true derivatives too.

    Args:
        window: The bands in each fit.
        order: The polynomial's degree.
        derivative: 0 smooths. Derivatives are per unit of the axis.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "window": [at_least(3)],
        "order": [at_least(0)],
        "derivative": [at_least(0)],
    }

    def __init__(
        self, window: int = 11, order: int = 2, derivative: int = 0, axis: ArrayLike | None = None
    ) -> None:
        self.window = window
        self.order = order
        self.derivative = derivative
        self.axis = axis

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.window % 2 == 0 or not self.derivative <= self.order < self.window:
            raise ValueError("the window must be odd, and window > order >= derivative")

    def _learn(self, X: Floats) -> None:
        blocks = [self._weights(self.axis_[bands]) for bands in segments(self.axis_)]
        self.weights_ = sparse.block_diag(blocks, format="csr")

    def _apply(self, X: Floats) -> Floats:
        return np.ascontiguousarray(X @ self.weights_.T)

    def _weights(self, axis: Floats) -> Any:
        """The sparse matrix (bands, bands) for one segment. Windows stop at its ends."""
        bands, size = len(axis), min(self.window, len(axis))
        order = min(self.order, size - 1)
        if order < self.derivative:
            return sparse.csr_array((bands, bands))
        starts = np.clip(np.arange(bands) - size // 2, 0, bands - size)
        columns = starts[:, None] + np.arange(size)
        unit = np.ptp(axis) / bands or 1
        powers = ((axis[columns] - axis[:, None]) / unit)[..., None] ** np.arange(order + 1)
        weights = np.linalg.pinv(powers)[:, self.derivative]
        weights *= math.factorial(self.derivative) / unit**self.derivative
        layout = (weights.ravel(), columns.ravel(), size * np.arange(bands + 1))
        return sparse.csr_array(layout, shape=(bands, bands))


class WaveletDetrend(Step):
    """Removes the trend: the coarsest approximation in a Daubechies-4 decomposition."""

    def _apply(self, X: Floats) -> Floats:
        for bands in segments(self.axis_):
            part = X[:, bands]
            trend, *details = pywt.wavedec(part, _WAVELET)
            if details:
                parts = [np.zeros_like(trend), *details]
                X[:, bands] = pywt.waverec(parts, _WAVELET)[:, : len(bands)]
            else:
                X[:, bands] = part - part.mean(axis=1, keepdims=True)
        return X
