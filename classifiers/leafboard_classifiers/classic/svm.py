"""The linear support vector machine."""

from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.svm import SVC

from leafboard_classifiers.base import DecisionClassifier
from leafboard_classifiers.constraints import Interval
from leafboard_datasets import Floats, Labels

# Up to here the kernel matrix (512 MB at most) is one BLAS product, which beats libsvm's own.
_MOST_ROWS_TO_PRECOMPUTE = 8000


class LinearSVM(DecisionClassifier):
    """scikit-learn's `SVC(kernel="linear")` on standardised bands, kept as plain weights.

    There is one hyperplane for each pair of classes. A class's decision value is its number of
    wins, plus less than a third of a win for the size of its margins.

    Args:
        C: The price of a margin violation.
        scale: Standardise the bands.

    >>> LinearSVM().fit([[0, 1], [1, 2], [8, 1], [9, 2]], ["a", "a", "b", "b"]).predict([[7, 1]])
    array(['b'], dtype='<U1')
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **DecisionClassifier._parameter_constraints,
        "C": [Interval(Real, 0, None, closed="neither")],
    }

    def __init__(self, C: float = 1.0, scale: bool = True) -> None:
        self.C = C
        self.scale = scale

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit on values (rows, bands) and labels (rows,)."""
        rows = self._training_rows(X, y)
        precompute = len(rows.X) <= _MOST_ROWS_TO_PRECOMPUTE
        kernel = "precomputed" if precompute else "linear"
        svc = SVC(C=self.C, kernel=kernel, decision_function_shape="ovo")
        svc.fit(rows.X @ rows.X.T if precompute else rows.X, rows.y)
        # The decision function is linear, so its values at the unit vectors are the weights.
        at_units = svc.decision_function(rows.X.T if precompute else np.eye(rows.X.shape[1]))
        # With two classes alone, scikit-learn signs the values in favour of the second.
        sign = -1 if len(self.classes_) == 2 else 1
        self.weights_ = sign * (at_units.reshape(rows.X.shape[1], -1) - svc.intercept_)
        self.offsets_ = sign * svc.intercept_
        self.diagnostics_["parameters"] = self.weights_.size + self.offsets_.size
        return self

    def predict(self, X: ArrayLike) -> Labels:
        """The class with the most wins for each row; of equals the first, as in libsvm."""
        scores = self._scores(self._inputs(X))
        wins = scores if len(self.classes_) == 2 else scores.round()
        labels: Labels = self.classes_[wins.argmax(axis=1)]
        return labels

    def _scores(self, X: Floats) -> Floats:
        margins: Floats = X @ self.weights_ + self.offsets_
        if len(self.classes_) == 2:
            return np.hstack([margins, -margins])
        first, second = np.eye(len(self.classes_))[np.array(np.triu_indices(len(self.classes_), 1))]
        wins = (margins >= 0) @ first + (margins < 0) @ second
        total = margins @ (first - second)
        scores: Floats = wins + total / (3 * (np.abs(total) + 1))
        return scores
