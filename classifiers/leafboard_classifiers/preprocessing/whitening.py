"""Whitening within classes, which brings out differences that lie in directions of low variance."""

from numbers import Real
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from leafboard_classifiers.constraints import Interval
from leafboard_classifiers.noise import band_noise
from leafboard_datasets import Floats, Labels


class Spread(NamedTuple):
    """How scaled rows vary within their classes. It serves every strength of whitening.

    Attributes:
        mean: Shape (bands,), as is `scale`.
        directions: Orthonormal, shape (directions, bands). They span all the training rows.
        within: The variance along each, around the classes' means. `total` is around the mean.
    """

    mean: Floats
    scale: Floats
    directions: Floats
    within: Floats
    total: Floats

    @classmethod
    def of(cls, X: Floats, y: Labels, by_noise: bool = False) -> Spread:
        """The spread of values (rows, bands) with labels (rows,). `Whiten` explains `by_noise`."""
        scaler, codes = StandardScaler().fit(X), np.unique(y, return_inverse=True)[1]
        Z, scale = X - scaler.mean_, scaler.scale_
        if by_noise and X.shape[1] > 2:
            noise = band_noise(Z, spread := np.sqrt(scaler.var_))
            if (live := spread == scale).any():
                scale = np.where(live, noise * np.median(spread[live] / noise[live]), 1)
        Z /= scale
        # With fewer rows than bands, the rows' own span is the smaller problem.
        basis = np.linalg.qr(Z.T)[0] if 1.5 * len(Z) < Z.shape[1] else None
        Z = Z if basis is None else Z @ basis
        members = np.eye(codes.max() + 1)[codes]
        means = members.T @ Z / members.sum(axis=0)[:, None]
        residuals = Z - means[codes]
        within, axes = np.linalg.eigh(residuals.T @ residuals / len(Z))
        total = (within := within.clip(0)) + members.mean(axis=0) @ (means @ axes) ** 2
        directions = axes if basis is None else basis @ axes
        return cls(scaler.mean_, scale, directions.T, within, total)

    def along(self, X: Floats) -> Floats:
        """Values (rows, bands) as coordinates (rows, directions)."""
        return np.asarray((X - self.mean) / self.scale @ self.directions.T)

    def as_bands(self, coordinates: Floats) -> Floats:
        """Coordinates (rows, directions) turned back to (rows, bands)."""
        return np.asarray(coordinates @ self.directions)

    def gains(self, ridge: float) -> Floats:
        """What whitening multiplies each coordinate by. The bands' mean variance becomes 1."""
        gains = (self.within + ridge) ** -0.5
        return np.asarray(gains / (np.sqrt(self.total @ gains**2 / len(self.mean)) or 1))


class Whiten(TransformerMixin, BaseEstimator):
    """Standardises the bands, then multiplies by `(C + ridge * I) ** -0.5`.

    C is the covariance of the rows around their classes' means, so fitting needs the labels. In
    this symmetric (ZCA) form the bands keep their order, and a convolution still makes sense.
    Whatever lies outside the span of the training rows is dropped. Mean variance becomes 1.

    Args:
        ridge: The smaller it is, the more the directions of low variance are magnified. With 1 or
            more, little is done beyond damping the strongest.
        by_noise: Scale each band by its noise, not by its spread, so that the ridge holds noisy
            bands back most. The bands must be in their order. The median band has variance 1.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "ridge": [Interval(Real, 0, None, closed="neither")],
        "by_noise": ["boolean"],
    }

    def __init__(self, ridge: float = 0.01, by_noise: bool = False) -> None:
        self.ridge = ridge
        self.by_noise = by_noise

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from values (rows, bands) and labels (rows,)."""
        self._validate_params()
        values, labels = validate_data(self, X, y, dtype=np.float64)
        spread = Spread.of(values, labels, self.by_noise)
        self.mean_, self.scale_, self.directions_ = spread[:3]
        self.gains_ = spread.gains(self.ridge)
        return self

    def transform(self, X: ArrayLike) -> Floats:
        """The whitened values, shape (rows, bands)."""
        check_is_fitted(self)
        Z = (validate_data(self, X, reset=False, dtype=np.float64) - self.mean_) / self.scale_
        return np.asarray(Z @ self.directions_.T * self.gains_ @ self.directions_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags
