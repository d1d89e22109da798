"""From a recipe and unlabelled training rows to a basis of features."""

import math
from typing import Any

import numpy as np
from scipy import linalg, sparse
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import pdist

from leafboard_classifiers.ensemble.member import Basis, at_level
from leafboard_classifiers.ensemble.recipes import Recipe
from leafboard_classifiers.noise import band_noise
from leafboard_datasets import Floats

# Finer spectra are averaged down to this, so that a filter spans a like share of any spectrum.
_MOST_BANDS = 600
# Components after this one are mostly noise, which whitening must not raise.
_LAST_WHITENED = 40
_FLAT = 1e-9


def learn_basis(recipe: Recipe, X: Floats) -> Basis:
    """The recipe's basis for values (rows, bands). A kernel has a landmark at each row."""
    dark = min(0.0, 1.1 * float(np.quantile(X, 0.01))) if recipe.level == "log" else 0.0
    levelled = at_level(X, recipe.level, dark)
    robust = recipe.scaling == "robust"
    middle: Any = np.median if robust else np.mean

    filters = _filters(recipe, X.shape[1])
    view = levelled @ filters
    view -= middle(view, axis=0)
    gains = _gains(view, recipe.scaling)
    rotation = np.diag(gains) if robust else gains[:, None] * _rotation(view * gains, recipe)
    projection = (filters @ rotation).astype(np.float32)
    if recipe.gamma:
        distances = pdist((view[:: len(X) // 200 + 1] @ rotation), "sqeuclidean")
        typical = np.median(distances[distances > _FLAT]) if distances.max() > _FLAT else 1
        projection *= math.sqrt(recipe.gamma / typical)

    basis = Basis(recipe.level, dark, projection, middle(levelled @ projection, axis=0), robust)
    landmarks = basis.features(levelled) if recipe.gamma else None
    return basis._replace(landmarks=landmarks)


def eigen(gram: Floats) -> tuple[Floats, Floats]:
    """A Gram matrix's eigenvalues, largest first, and vectors, less those lost in rounding."""
    values, vectors = linalg.eigh(gram, driver="evd", check_finite=False)
    kept = np.flatnonzero(values > max(1e-13 * values[-1], _FLAT))[::-1]
    return values[kept], vectors[:, kept]


def _filters(recipe: Recipe, bands: int) -> Floats:
    """The matrix (bands, filtered bands) that smooths, differentiates and crops."""
    if not (recipe.derivative or recipe.smoothing or recipe.scaling != "spread"):
        identity: Floats = sparse.eye_array(bands, format="csr")
        return identity
    bins = np.arange(bands) // math.ceil(bands / _MOST_BANDS)
    filters = np.eye(bins[-1] + 1)
    if recipe.smoothing:
        filters = gaussian_filter1d(filters, recipe.smoothing, axis=1, mode="nearest")
    filters = np.diff(filters, recipe.derivative)[:, :: max(1, int(0.7 * recipe.smoothing))]
    part, parts = recipe.part
    averaged: Floats = filters[bins] / np.bincount(bins)[bins, None]
    return np.array_split(averaged, parts, axis=1)[part - 1]


def _gains(view: Floats, scaling: str) -> Floats:
    """What to multiply each band of a centred view by: 0 for one that does not vary."""
    size = spread = np.abs(view).mean(axis=0) if scaling == "robust" else view.std(axis=0)
    if scaling == "noise":
        size = band_noise(view, spread)
    gains: Floats = (spread > _FLAT) / np.maximum(size, _FLAT)
    return gains


def _rotation(view: Floats, recipe: Recipe) -> Floats:
    """The principal axes (bands, directions) of a centred view, whitened for a kernel."""
    wide = view.shape[1] > len(view)
    variances, axes = eigen(view @ view.T if wide else view.T @ view)
    if not len(variances):
        return np.zeros((view.shape[1], 1))
    if recipe.gamma:
        variances, axes = variances[: recipe.directions], axes[:, : recipe.directions]
    if wide:
        axes = view.T @ axes / np.sqrt(variances)
    if recipe.gamma:
        floor = variances[min(_LAST_WHITENED, len(variances) // 2)]
        axes = axes / (variances / floor + 1) ** (recipe.whitening / 2)
    return axes
