"""A model's applicability domain: how far a sample lies from the training data."""

from typing import NamedTuple

import numpy as np
from sklearn.utils.extmath import randomized_svd

from leafboard.core.sampling import balanced_rows
from leafboard_classifiers import stratified_group_split
from leafboard_datasets import Floats, Labels

_COMPONENTS = 20
_MOST_ROWS = 4000
_FOLDS = 5
_QUANTILE = 0.99
_MARGIN = 1.25
_TINY = 1e-6


class Domain(NamedTuple):
    """Where the training data lies: its principal components, and how far new groups stray.

    Attributes:
        mean: Shape (bands,).
        scale: Each band's spread, shape (bands,).
        components: Of the standardised bands, shape (components, bands).
        spread: Along each component, shape (components,).
        level: The mean logarithm of a sample's size.
        limits: For each of the three `departures`.
    """

    mean: Floats
    scale: Floats
    components: Floats
    spread: Floats
    level: float
    limits: Floats

    def distance(self, X: Floats) -> Floats:
        """For values (rows, bands), the largest departure over its limit. Above 1 is far."""
        ratios: Floats = (self.departures(X) / self.limits).max(axis=1)
        return ratios

    def size_ratio(self, X: Floats) -> float:
        """How many times larger than the training data's these values usually are."""
        return float(np.exp(np.median(_level(X)) - self.level))

    def departures(self, X: Floats) -> Floats:
        """Shape (rows, 3): the roots of Hotelling's T² and of the residual Q, and the level's.

        The first two are chemometrics' usual pair. Where brightness varies widely they take a
        spectrum of nearly zeros for a dim one, which the level, being a logarithm, does not.
        """
        Z = X - self.mean
        Z /= self.scale
        scores = Z @ self.components.T
        residual = np.maximum(_squares(Z) - _squares(scores), 0)
        level = np.abs(_level(X) - self.level)
        return np.column_stack([_squares(scores / self.spread) ** 0.5, residual**0.5, level])


def learn_domain(X: Floats, y: Labels, groups: Labels | None, rng: np.random.Generator) -> Domain:
    """The domain of training rows. Its limits come from held-out groups, as new samples will."""
    rows = balanced_rows(y, _MOST_ROWS, rng)
    X, y, groups = X[rows], y[rows], None if groups is None else groups[rows]
    part = stratified_group_split(y, groups, np.ones(_FOLDS), rng)
    if not part.any():
        part = np.arange(len(y)) % _FOLDS
    held_out = [_fitted(X[part != p]).departures(X[part == p]) for p in np.unique(part)]
    limits = _MARGIN * np.quantile(np.concatenate(held_out), _QUANTILE, axis=0)
    # Normalised spectra share one level, and few features leave no residual, but for rounding.
    return _fitted(X)._replace(limits=np.maximum(limits, [1, 0.01, np.log(2)]))


def _fitted(X: Floats) -> Domain:
    mean, scale = X.mean(axis=0), X.std(axis=0)
    varies = scale > 1e-12 * np.abs(mean)
    scale = np.where(varies, scale, np.median(scale[varies]) if varies.any() else 1)
    count = max(min(_COMPONENTS, len(X) // 5, X.shape[1]), 1)
    _, sizes, components = randomized_svd((X - mean) / scale, count, n_iter=2, random_state=0)
    spread = sizes / len(X) ** 0.5
    real = spread > _TINY
    return Domain(mean, scale, components[real], spread[real], float(_level(X).mean()), np.ones(3))


def _level(X: Floats) -> Floats:
    level: Floats = np.log(np.maximum(_squares(X), 1e-100)) / 2
    return level


def _squares(X: Floats) -> Floats:
    sums: Floats = np.einsum("ij,ij->i", X, X)
    return sums
