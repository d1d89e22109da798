"""The wrapper that gives any scikit-learn classifier what it can use of a training fold."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.validation import has_fit_parameter

from leafboard_classifiers.augmentation import with_blends
from leafboard_classifiers.base import generator
from leafboard_classifiers.defaults import VALIDATION_SHARE
from leafboard_classifiers.fair_settings import (
    final_step,
    fit_with_groups,
    inner_cv_settings,
    inner_splitters,
    seed_settings,
    stacks,
)
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_classifiers.preprocessing.chain import apply_chain, fit_chain
from leafboard_classifiers.splits import FEWEST_VALIDATION_ROWS, validation_rows
from leafboard_datasets import Floats, Labels, Mask

_OFFERS = ("groups", "validation", "augment", "backbone")


class CandidateModel(ClassifierMixin, BaseEstimator):
    """A classifier as the harness runs it.

    It sets validation rows aside, fits the preprocessing on the rest, augments those, and calls
    `fit` with whichever of `groups`, `validation`, `augment` and `backbone` that takes.

    Args:
        classifier: Any scikit-learn classifier. It is cloned, never changed.
        random_state: Seeds inner splits, blends, and every `random_state` that is still None.
        preprocess: Transformers, applied in order.
        augment: How many blends to add for each training row.
        validation: The least share of the rows to set aside, for a classifier that asks.
        axis: Each band's position.
        backbone: For photographs, the network that makes the inputs or is to be fine-tuned.
    """

    def __init__(
        self,
        classifier: BaseEstimator,
        random_state: int | None = None,
        preprocess: Sequence[Any] = (),
        augment: int = 0,
        validation: float = VALIDATION_SHARE,
        axis: Floats | None = None,
        backbone: Backbone | None = None,
    ) -> None:
        self.classifier = classifier
        self.random_state = random_state
        self.preprocess = preprocess
        self.augment = augment
        self.validation = validation
        self.axis = axis
        self.backbone = backbone

    @property
    def uses_validation(self) -> bool:
        """Whether the classifier wants rows set aside."""
        return self._takes("validation") and getattr(self._configured(), "uses_validation", True)

    def import_heavy_modules(self) -> None:
        """Import now what the classifier would import inside `fit`."""
        for part in (self.classifier, *self.classifier.get_params().values()):
            for module in getattr(part, "heavy_modules", ()):
                import_module(module)

    def fit(
        self, X: Floats, y: Labels, groups: Labels | None = None, given: Mask | None = None
    ) -> Self:
        """Fit on a training fold. `given` marks rows that a given split meant for validation."""
        rng, self.notes_ = generator(self.random_state), list[str]()
        self.classifier_, *steps = (
            clone(part).set_params(**seed_settings(part, self.random_state))
            for part in self._parts(X, y, groups)
        )
        offered: dict[str, Any] = {"backbone": self.backbone}
        if (held := self._held_out(y, groups, given, rng)) is not None:
            X_held, y_held = X[held], y[held]
            X, y, groups = X[~held], y[~held], None if groups is None else groups[~held]
        self.steps_, X = fit_chain(steps, X, y, self.axis)
        if held is not None:
            offered["validation"] = apply_chain(self.steps_, X_held), y_held

        parents, final = None, final_step(self.classifier_)
        own_splits = stacks(final) or has_fit_parameter(final, "validation")
        own_splits |= has_fit_parameter(final, "groups") or bool(inner_splitters(self.classifier_))
        if self.augment and self._takes("augment"):
            offered["augment"] = lambda X, y: with_blends(X, y, self.augment, rng)[:2]
        elif self.augment and held is None and own_splits:
            self.notes_.append("not augmented: it splits its own rows, and takes no `augment`")
        elif self.augment:
            X, y, parents = with_blends(X, y, self.augment, rng)
        for path, folds in inner_cv_settings(self.classifier_, y, groups, parents, rng).items():
            if folds:
                self.classifier_.set_params(**{path: folds})
            else:
                self.notes_.append(f"its own {path} knows nothing of groups or blends")
        offered["groups"] = groups if groups is None or parents is None else groups[parents[:, 0]]

        extras = {n: offered.get(n) for n in _OFFERS if self._takes(n)}
        if groups is None or "groups" in extras or not inner_splitters(self.classifier_):
            self.classifier_.fit(X, y, **extras)
        elif not fit_with_groups(self.classifier_, X, y, offered["groups"], **extras):
            self.notes_.append("it does not pass the groups on to the models that it holds")
        self.classes_ = np.asarray(getattr(self.classifier_, "classes_", np.unique(y)))
        return self

    def predict(self, X: Floats) -> Labels:
        """The classifier's labels, shape (rows,)."""
        return np.asarray(self.classifier_.predict(apply_chain(self.steps_, X))).reshape(len(X))

    def class_scores(self, X: Floats) -> tuple[Floats | None, bool]:
        """Scores (rows, classes) in the order of `classes_`, and whether they are probabilities.

        A classifier that gives only labels has no scores.
        """
        X = apply_chain(self.steps_, X)
        if hasattr(self.classifier_, "predict_proba"):
            return np.asarray(self.classifier_.predict_proba(X), dtype=np.float64), True
        if not hasattr(self.classifier_, "decision_function"):
            return None, False
        values = np.asarray(self.classifier_.decision_function(X), np.float64).reshape(len(X), -1)
        return (np.c_[-values, values] if values.shape[1] == 1 else values), False

    def diagnostics(self) -> dict[str, Any]:
        """The classifier's own diagnostics, with a parameter count where one can be read off."""
        own: dict[str, Any] = getattr(self.classifier_, "diagnostics", dict)()
        notes = [*self.notes_, *own.get("notes", ())]
        return {"parameters": _parameter_count(self.classifier_), **own, "notes": notes}

    def _configured(self) -> Any:
        """The classifier, with every setting that is known before `fit`."""
        return self.classifier

    def _parts(self, X: Floats, y: Labels, groups: Labels | None) -> list[Any]:
        """The classifier to fit on these rows, then its steps; all unfitted."""
        return [self.classifier, *self.preprocess]

    def _takes(self, argument: str) -> bool:
        return bool(has_fit_parameter(self.classifier, argument))

    def _held_out(
        self, y: Labels, groups: Labels | None, given: Mask | None, rng: np.random.Generator
    ) -> Mask | None:
        if not self.uses_validation:
            return None
        if given is not None:
            return given
        # Given no rows, a classifier would take the usual share itself, once the steps had seen it.
        asked = self.validation
        enough = min(max(asked, FEWEST_VALIDATION_ROWS / len(y)), VALIDATION_SHARE)
        for share in dict.fromkeys((asked, enough, VALIDATION_SHARE)):
            if (held := validation_rows(y, groups, rng, share)) is None:
                continue
            if share != asked:
                why = f"under {FEWEST_VALIDATION_ROWS} rows" if share > asked else "too many rows"
                self.notes_.append(f"validation took {held.mean():.0%}, since {asked:g} is {why}")
            elif held.mean() > 2 * asked:
                self.notes_.append(f"validation took over {2 * asked:.0%} of its rows")
            return held
        return None


def _parameter_count(classifier: BaseEstimator) -> int | None:
    """The size of the weights that scikit-learn's linear models and MLPs expose, or of trees."""
    final = final_step(classifier)
    # By what they hold, since importing their classes would slow every worker's start.
    if hasattr(final, "_predictors") and hasattr(final, "n_trees_per_iteration_"):
        return sum(len(tree.nodes) for trees in final._predictors for tree in trees)
    members = getattr(final, "estimators_", None)
    if isinstance(members, list) and members and all(hasattr(m, "tree_") for m in members):
        return sum(int(tree.tree_.node_count) for tree in members)
    for names in (("coef_", "intercept_"), ("coefs_", "intercepts_")):
        if all(hasattr(final, name) for name in names):
            weights = [getattr(final, name) for name in names]
            layers = [w for part in weights for w in (part if isinstance(part, list) else [part])]
            return sum(int(np.size(layer)) for layer in layers)
    return None
