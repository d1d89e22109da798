"""A fitted member of the ensemble. Saved models hold these, so their meaning must not change."""

from typing import NamedTuple

import numpy as np

from leafboard_datasets import Floats

# The rows whose features are held at once: few enough to stay in the processor's cache.
CHUNK = 512


class Basis(NamedTuple):
    """A map from values (rows, bands) to features (rows, features), in the order given here.

    Attributes:
        level: "raw"; "snv", each row centred and scaled; or "log", absorbance but for its sign.
        dark: For "log", the value below which all is noise.
        projection: A matrix (bands, directions) that filters, scales and whitens at once.
        centre: What to subtract from the projected rows, shape (directions,).
        squash: Whether to tame outliers with the inverse hyperbolic sine.
        landmarks: Points (features, directions), each of which gives a Gaussian feature. With
            None, the directions are the features.
    """

    level: str
    dark: float
    projection: Floats
    centre: Floats
    squash: bool = False
    landmarks: Floats | None = None

    def features(self, levelled: Floats) -> Floats:
        """The features of rows that `at_level` has been through."""
        points: Floats = levelled @ self.projection - self.centre
        if self.squash:
            np.arcsinh(points, out=points)
        return self.similarities(points)

    def similarities(self, points: Floats) -> Floats:
        """exp(-squared distance) to each landmark, from one matrix product; else the points."""
        if self.landmarks is None:
            return points
        landmarks = self.landmarks
        left = np.c_[points, (points**2).sum(axis=1), np.ones(len(points))]
        right = np.c_[2 * landmarks, -np.ones(len(landmarks)), -(landmarks**2).sum(axis=1)]
        exponents: Floats = left @ right.T
        return np.exp(exponents, out=exponents)


class Member(NamedTuple):
    """Its share of the logits is its basis's features times `weights` (features, classes)."""

    basis: Basis
    weights: Floats

    def folded(self) -> Member:
        """The same function. A linear one becomes a single direction for each class."""
        basis, weights = self
        if basis.squash or basis.landmarks is not None:
            return self
        short = basis._replace(projection=basis.projection @ weights, centre=basis.centre @ weights)
        return Member(short, np.eye(weights.shape[1]))


def at_level(X: Floats, level: str, dark: float) -> Floats:
    """Values (rows, bands) of about 1 in size, at one of a `Basis`'s levels."""
    if level == "log":
        X = np.log(np.maximum(X - dark, 0) + 0.01)
    elif level == "snv":
        X = X - X.mean(axis=1, keepdims=True)
        X /= np.maximum(X.std(axis=1, keepdims=True), 1e-9)
    return X


def logits(members: list[Member], X: Floats) -> Floats:
    """The sum of the members' shares, shape (rows, classes)."""
    levels = {(basis.level, basis.dark) for basis, _ in members}
    levelled = {level: at_level(X, *level) for level in levels}
    shares = [b.features(levelled[b.level, b.dark]) @ weights for b, weights in members]
    total: Floats = np.sum(shares, axis=0)
    return total
