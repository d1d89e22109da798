"""What every built-in classifier shares: input checks, label codes, scaling and validation."""

from inspect import signature
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_consistent_length, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from leafboard_classifiers.augmentation import Augment
from leafboard_classifiers.splits import validation_rows
from leafboard_datasets import Floats, Ints, Labels

Validation = tuple[ArrayLike, ArrayLike]


class Rows(NamedTuple):
    """Values (rows, bands), class codes (rows,) and, perhaps, groups (rows,)."""

    X: Floats
    y: Ints
    groups: Labels | None = None

    def take(self, index: Any) -> Rows:
        """The rows at a mask or at indices."""
        groups = None if self.groups is None else self.groups[index]
        return Rows(self.X[index], self.y[index], groups)

    def augmented(self, augment: Augment | None) -> Rows:
        """The rows with any blends. Those have no one group, so split first."""
        return self if augment is None else Rows(*augment(self.X, self.y))


class Classifier(ClassifierMixin, BaseEstimator):
    """Base of the built-in classifiers. A subclass supplies `fit` and `_scores`.

    Every subclass takes `scale`: whether to standardise each band on the training rows, so that
    units never change a result.

    Attributes:
        heavy_modules: Modules that `fit` imports on first use. The harness imports them before
            it starts a trial's clock.
        classes_: The labels seen by `fit`, sorted.
        diagnostics_: What `diagnostics` returns.
    """

    heavy_modules: ClassVar[tuple[str, ...]] = ()
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"scale": ["boolean"]}
    scale: bool

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A saved model lacks the settings of later releases. Their defaults change nothing."""
        settings = signature(type(self)).parameters.values()
        defaults = {each.name: each.default for each in settings if each.default is not each.empty}
        super().__setstate__(defaults | state)

    def predict(self, X: ArrayLike) -> Labels:
        """The class with the highest score for each row of `X`, shape (rows,)."""
        best = self._scores(self._inputs(X)).argmax(axis=1)
        labels: Labels = self.classes_[best]
        return labels

    def diagnostics(self) -> dict[str, Any]:
        """Facts about the last fit, as JSON values.

        The harness stores them all, and shows `parameters`, `compile_s` and `notes`.
        """
        check_is_fitted(self)
        return self.diagnostics_

    def _scores(self, X: Floats) -> Floats:
        """Scores (rows, classes) for checked and scaled values (rows, bands)."""
        raise NotImplementedError

    def _training_rows(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Rows:
        """Begin a fit that uses every row."""
        return self._fit_scale(self._checked(X, y, groups))

    def _training_and_validation_rows(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None,
        validation: Validation | None,
        rng: np.random.Generator,
    ) -> tuple[Rows, Rows | None]:
        """Begin a fit that holds rows out: those given, else its own choice, if there is one."""
        rows = self._checked(X, y, groups)
        if validation is not None:
            X_held, y_held = self._validated(*validation, reset=False)
            if not np.isin(y_held, self.classes_).all():
                raise ValueError("The validation rows hold a class that the training rows lack.")
            held = Rows(X_held, np.searchsorted(self.classes_, y_held))
        elif (mask := validation_rows(rows.y, rows.groups, rng)) is not None:
            rows, held = rows.take(~mask), rows.take(mask)
        else:
            return self._fit_scale(rows), None
        return self._fit_scale(rows), held._replace(X=self._scaled(held.X))

    def _checked(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None) -> Rows:
        self._validate_params()
        values, labels = self._validated(X, y, reset=True)
        check_classification_targets(labels)
        check_consistent_length(values, labels, groups)
        self.classes_, codes = np.unique(labels, return_inverse=True)
        if len(self.classes_) < 2:
            raise ValueError("A classifier needs two classes or more, but y holds one class.")
        self.diagnostics_: dict[str, Any] = {"notes": []}
        return Rows(values, codes, None if groups is None else np.asarray(groups))

    def _validated(self, X: Any, y: Any, reset: bool) -> Any:
        """X and y as checked arrays, with the conventions of scikit-learn's `validate_data`."""
        return validate_data(self, X, y, reset=reset, dtype=np.float64)

    def _fit_scale(self, rows: Rows) -> Rows:
        if self.scale:
            scaler = StandardScaler().fit(rows.X)
            self.mean_, self.scale_ = scaler.mean_, scaler.scale_
        else:
            self.mean_, self.scale_ = np.zeros(rows.X.shape[1]), np.ones(rows.X.shape[1])
        return rows._replace(X=self._scaled(rows.X))

    def _scaled(self, X: Floats) -> Floats:
        scaled: Floats = (X - self.mean_) / self.scale_
        return scaled

    def _inputs(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self._scaled(self._validated(X, "no_validation", reset=False))


class DecisionClassifier(Classifier):
    """A classifier whose scores are decision values."""

    def decision_function(self, X: ArrayLike) -> Floats:
        """Decision values (rows, classes); with two classes, (rows,) in favour of the second."""
        scores = self._scores(self._inputs(X))
        return (scores[:, 1] - scores[:, 0]) / 2 if scores.shape[1] == 2 else scores


class ProbabilityClassifier(Classifier):
    """A classifier whose scores are probabilities."""

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Class probabilities, shape (rows, classes)."""
        return self._scores(self._inputs(X))


def mean_discriminant(X: Floats, y: Ints, bands: int) -> tuple[Floats, Floats]:
    """Weights (columns, classes) and offsets that score rows by their nearness to each class mean.

    The spread within classes is taken to be even over `bands` directions.
    """
    members = np.eye(y.max() + 1, dtype=X.dtype)[y]
    means, shares = members.T @ X / members.sum(axis=0)[:, None], members.mean(axis=0)
    squares = np.sum(means**2, axis=1)
    variance = max((np.vdot(X, X) / len(X) - shares @ squares) / bands, 1e-12)
    offsets = np.log(shares) - squares / (2 * variance)
    return means.T / variance, offsets


def generator(random_state: int | np.random.RandomState | None) -> np.random.Generator:
    """A NumPy generator from anything that scikit-learn takes as `random_state`."""
    return np.random.default_rng(check_random_state(random_state).randint(2**31 - 1))
