"""The ordinary baselines that are sensitive to scale: scikit-learn's, on standardised bands."""

from numbers import Real
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from leafboard_classifiers.base import Classifier, DecisionClassifier, ProbabilityClassifier
from leafboard_classifiers.constraints import Interval, StrOptions, at_least
from leafboard_datasets import Floats

_POSITIVE = Interval(Real, 0, None, closed="neither")


class Logistic(ProbabilityClassifier):
    """Multinomial logistic regression with a ridge penalty.

    Args:
        C: The inverse of the penalty.
        max_iter: The most steps of L-BFGS. Bands that are alike need more than the usual 100.
        scale: Standardise the bands.
    """

    _parameter_constraints: ClassVar = {
        **Classifier._parameter_constraints,
        "C": [_POSITIVE],
        "max_iter": [at_least(1)],
    }

    def __init__(self, C: float = 1.0, max_iter: int = 5000, scale: bool = True) -> None:
        self.C = C
        self.max_iter = max_iter
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on values (rows, bands) and labels (rows,)."""
        rows = self._training_rows(X, y)
        model = LogisticRegression(alpha=1 / self.C, max_iter=self.max_iter)
        self.model_ = model.fit(rows.X, rows.y)
        self.n_iter_ = self.model_.n_iter_
        self.diagnostics_["parameters"] = self.model_.coef_.size + self.model_.intercept_.size
        return self

    def _scores(self, X: Floats) -> Floats:
        return np.asarray(self.model_.predict_proba(X))


class RadialSVM(DecisionClassifier):
    """A support vector machine with a Gaussian (RBF) kernel. Margins settle a tied vote.

    Args:
        C: The price of a margin violation.
        gamma: The kernel is exp(-gamma * squared distance); "scale" is 1 over the total variance.
        scale: Standardise the bands.
    """

    _parameter_constraints: ClassVar = {
        **Classifier._parameter_constraints,
        "C": [_POSITIVE],
        "gamma": [_POSITIVE, StrOptions({"scale"})],
    }

    def __init__(self, C: float = 1.0, gamma: float | str = "scale", scale: bool = True) -> None:
        self.C = C
        self.gamma = gamma
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on values (rows, bands) and labels (rows,)."""
        rows = self._training_rows(X, y)
        self.model_ = SVC(C=self.C, gamma=self.gamma).fit(rows.X, rows.y)
        self.diagnostics_["parameters"] = self.model_.dual_coef_.size + self.model_.intercept_.size
        return self

    def _scores(self, X: Floats) -> Floats:
        values: Floats = self.model_.decision_function(X)
        return np.column_stack([-values, values]) if values.ndim == 1 else values


class NearestNeighbours(ProbabilityClassifier):
    """A vote among the nearest training rows, by Euclidean distance.

    Args:
        n_neighbors: How many vote, or all the rows where there are fewer.
        scale: Standardise the bands.
    """

    _parameter_constraints: ClassVar = {
        **Classifier._parameter_constraints,
        "n_neighbors": [at_least(1)],
    }

    def __init__(self, n_neighbors: int = 5, scale: bool = True) -> None:
        self.n_neighbors = n_neighbors
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on values (rows, bands) and labels (rows,)."""
        rows = self._training_rows(X, y)
        self.model_ = KNeighborsClassifier(min(self.n_neighbors, len(rows.y))).fit(rows.X, rows.y)
        self.diagnostics_["parameters"] = rows.X.size
        return self

    def _scores(self, X: Floats) -> Floats:
        return np.asarray(self.model_.predict_proba(X))
