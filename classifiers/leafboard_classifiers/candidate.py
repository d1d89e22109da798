"""The wrapper that gives any scikit-learn classifier what it can use of a training fold."""

from importlib import import_module
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import has_fit_parameter

from leafboard_classifiers.arrays import Floats, Labels, Mask
from leafboard_classifiers.base import generator
from leafboard_classifiers.splits import inner_folds, validation_rows


class CandidateModel(ClassifierMixin, BaseEstimator):
    """A classifier as the harness runs it.

    It seeds the classifier, sets validation rows aside where `fit` takes `validation`, and passes
    `groups` where `fit` takes them. A classifier that cross-validates by itself, such as
    `GridSearchCV`, gets folds that respect the groups.

    Args:
        classifier: Any scikit-learn classifier. It is cloned, never changed.
        random_state: Seeds the inner splits, and every `random_state` that is still None.
    """

    def __init__(self, classifier: BaseEstimator, random_state: int | None = None) -> None:
        self.classifier = classifier
        self.random_state = random_state

    def import_heavy_modules(self) -> None:
        """Import now what the classifier would import inside `fit`."""
        for part in (self.classifier, *self.classifier.get_params().values()):
            for module in getattr(part, "heavy_modules", ()):
                import_module(module)

    def fit(
        self, X: Floats, y: Labels, groups: Labels | None = None, validation: Mask | None = None
    ) -> Self:
        """Fit on a training fold. `validation` marks rows that a given split meant for it."""
        rng = generator(self.random_state)
        self.classifier_ = classifier = clone(self.classifier)
        extras: dict[str, Any] = {}
        takes_validation = has_fit_parameter(classifier, "validation")
        if takes_validation and getattr(classifier, "uses_validation", True):
            held = validation_rows(y, groups, rng) if validation is None else validation
            extras["validation"] = None if held is None else (X[held], y[held])
            if held is not None:
                X, y, groups = X[~held], y[~held], None if groups is None else groups[~held]
        if has_fit_parameter(classifier, "groups"):
            extras["groups"] = groups
        classifier.set_params(**self._fair_settings(y, groups, rng))
        classifier.fit(X, y, **extras)
        self.classes_ = np.asarray(getattr(classifier, "classes_", np.unique(y)))
        return self

    def predict(self, X: Floats) -> Labels:
        """The classifier's labels, shape (rows,)."""
        return np.asarray(self.classifier_.predict(X)).reshape(len(X))

    def class_scores(self, X: Floats) -> tuple[Floats | None, bool]:
        """Scores (rows, classes) in the order of `classes_`, and whether they are probabilities.

        A classifier that gives only labels has no scores.
        """
        if hasattr(self.classifier_, "predict_proba"):
            return np.asarray(self.classifier_.predict_proba(X), dtype=np.float64), True
        if not hasattr(self.classifier_, "decision_function"):
            return None, False
        values = np.asarray(self.classifier_.decision_function(X), np.float64).reshape(len(X), -1)
        return (np.c_[-values, values] if values.shape[1] == 1 else values), False

    def diagnostics(self) -> dict[str, Any]:
        """The classifier's own diagnostics, with a parameter count where one can be read off."""
        own: dict[str, Any] = getattr(self.classifier_, "diagnostics", dict)()
        return {"parameters": _parameter_count(self.classifier_), **own}

    def _fair_settings(
        self, y: Labels, groups: Labels | None, rng: np.random.Generator
    ) -> dict[str, Any]:
        settings: dict[str, Any] = {}
        for path, value in self.classifier.get_params().items():
            name = path.rpartition("__")[2]
            if name == "random_state" and value is None:
                settings[path] = self.random_state
            # One-vs-one values are per pair of classes, and with three classes look per class.
            elif name == "decision_function_shape":
                settings[path] = "ovr"
            elif name == "cv" and groups is not None and self._sees_every_row(path):
                settings[path] = _grouped_cv(value, y, groups, rng)
        return settings

    def _sees_every_row(self, path: str) -> bool:
        """Whether the setting belongs to the classifier itself or to a step of its pipeline."""
        steps = [name for name, _ in getattr(self.classifier, "steps", ())]
        return path.rpartition("__")[0] in ("", *steps)


def _grouped_cv(cv: Any, y: Labels, groups: Labels, rng: np.random.Generator) -> Any:
    """Folds that keep groups whole, in place of a scikit-learn `cv` setting."""
    if hasattr(cv, "split") and cv.get_metadata_routing().consumes("split", ["groups"]):
        return list(cv.split(y, y, groups))
    count = getattr(cv, "n_splits", cv or 5)
    if not isinstance(count, int):
        return cv
    folds = inner_folds(y, groups, rng, count)
    return [(np.flatnonzero(~held), np.flatnonzero(held)) for held in folds] or cv


def _parameter_count(classifier: BaseEstimator) -> int | None:
    """The size of the weights that scikit-learn's linear models and MLPs expose."""
    final = classifier[-1] if hasattr(classifier, "steps") else classifier
    for names in (("coef_", "intercept_"), ("coefs_", "intercepts_")):
        if all(hasattr(final, name) for name in names):
            weights = [getattr(final, name) for name in names]
            layers = [w for part in weights for w in (part if isinstance(part, list) else [part])]
            return sum(int(np.size(layer)) for layer in layers)
    return None
