"""Partial least squares discriminant analysis."""

from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import orth

from leafboard_classifiers.augmentation import Augment
from leafboard_classifiers.base import DecisionClassifier, Rows, generator, mean_discriminant
from leafboard_classifiers.constraints import StrOptions, at_least
from leafboard_classifiers.splits import inner_folds
from leafboard_datasets import Floats

_INNER_FOLDS = 5
_COMPONENTS_WITHOUT_FOLDS = 10


class PLSDA(DecisionClassifier):
    """PLS regression on one-hot labels; the class with the largest response wins.

    Args:
        components: How many components to keep. None chooses the number with the fewest errors
            in five inner folds, and among those the least squared error.
        max_components: The most that the choice may keep.
        rule: "largest" takes the class with the largest response. That can hide a small class, or
            one that lies between others; "nearest" takes the nearest class mean in the components.
        scale: Standardise the bands.
        random_state: Seeds the inner folds.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **DecisionClassifier._parameter_constraints,
        "components": [at_least(1), None],
        "max_components": [at_least(1)],
        "rule": [StrOptions({"largest", "nearest"})],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        components: int | None = None,
        max_components: int = 40,
        scale: bool = True,
        random_state: int | None = None,
        rule: str = "largest",
    ) -> None:
        self.components = components
        self.max_components = max_components
        self.rule = rule
        self.scale = scale
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        augment: Augment | None = None,
    ) -> Self:
        """Fit on values (rows, bands) and labels (rows,).

        Inner folds keep `groups` whole, and `augment` adds to the training side of each.
        """
        rows = self._training_rows(X, y, groups)
        components = self.components or self._choose_components(rows, augment)
        rows = rows.augmented(augment)
        model = fit_pls(rows.X, np.eye(len(self.classes_))[rows.y], components)
        self.weights_ = model.rotations.T @ model.loadings
        self.offsets_ = model.y_mean - model.x_mean @ self.weights_
        if self.rule == "nearest":
            self._by_class_means(rows, model)
        self.diagnostics_["components"] = components
        self.diagnostics_["parameters"] = self.weights_.size + self.offsets_.size
        return self

    def _by_class_means(self, rows: Rows, model: PLS) -> None:
        """Score by the distance from each class's mean, in the span of the components."""
        basis = orth(model.rotations.T) if model.rotations.any() else np.eye(rows.X.shape[1], 1)
        latent = (rows.X - model.x_mean) @ basis
        weights, offsets = mean_discriminant(latent, rows.y, rows.X.shape[1])
        self.weights_ = np.asarray(basis @ weights)
        self.offsets_ = offsets - model.x_mean @ self.weights_

    def _scores(self, X: Floats) -> Floats:
        scores: Floats = X @ self.weights_ + self.offsets_
        return scores

    def _choose_components(self, rows: Rows, augment: Augment | None) -> int:
        folds = inner_folds(rows.y, rows.groups, generator(self.random_state), _INNER_FOLDS)
        if not folds:
            components = min(_COMPONENTS_WITHOUT_FOLDS, self.max_components)
            self.diagnostics_["notes"].append(f"no inner folds: kept {components} components")
            return components
        splits = ((rows.take(~held).augmented(augment), rows.take(held)) for held in folds)
        errors, squared = np.sum([self._held_out_errors(*split) for split in splits], axis=0)
        return int(np.lexsort((squared.round(9), errors))[0]) + 1

    def _held_out_errors(self, rows: Rows, held: Rows) -> Floats:
        """Misclassified rows and squared error for each number of components: (2, components)."""
        one_hot = np.eye(len(self.classes_))
        model = fit_pls(rows.X, one_hot[rows.y], self.max_components)
        latent = model.rotations @ (held.X - model.x_mean).T
        responses = model.y_mean + np.cumsum(latent[:, :, None] * model.loadings[:, None], axis=0)
        errors = (responses.argmax(axis=2) != held.y).sum(axis=1)
        return np.array([errors, ((responses - one_hot[held.y]) ** 2).sum(axis=(1, 2))])


class PLS(NamedTuple):
    """Responses are `y_mean + (X - x_mean) @ rotations[:k].T @ loadings[:k]`, for any k."""

    x_mean: Floats
    y_mean: Floats
    rotations: Floats
    loadings: Floats


def fit_pls(X: Floats, Y: Floats, components: int) -> PLS:
    """PLS2 of Y (rows, responses) on X (rows, bands), by Dayal and MacGregor's kernel algorithm.

    It equals scikit-learn's `PLSRegression(scale=False)` without its iterations or its copies of
    a deflated X. Components beyond the rank of X are zero.
    """
    x_mean, y_mean = X.mean(axis=0), Y.mean(axis=0)
    X = X - x_mean
    covariance = X.T @ (Y - y_mean)
    negligible = 1e-10 * np.linalg.norm(covariance)
    rotations, x_loadings = np.zeros((2, components, X.shape[1]))
    y_loadings = np.zeros((components, Y.shape[1]))
    for k in range(min(components, X.shape[1], len(X) - 1)):
        if np.linalg.norm(covariance) <= negligible:
            break
        weight = covariance @ np.linalg.eigh(covariance.T @ covariance)[1][:, -1]
        weight /= np.linalg.norm(weight)
        rotations[k] = weight - (x_loadings[:k] @ weight) @ rotations[:k]
        latent = X @ rotations[k]
        energy = latent @ latent
        x_loadings[k] = latent @ X / energy
        y_loadings[k] = rotations[k] @ covariance / energy
        covariance -= energy * np.outer(x_loadings[k], y_loadings[k])
    return PLS(x_mean, y_mean, rotations, y_loadings)
