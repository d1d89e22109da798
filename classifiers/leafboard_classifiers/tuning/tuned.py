"""The estimator that tunes."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone

from leafboard_classifiers.base import generator
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.defaults import VALIDATION_SHARE
from leafboard_classifiers.errors import ModelError
from leafboard_classifiers.lookup import create, find
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_classifiers.preprocessing.chain import fit_chain, parse_chain
from leafboard_classifiers.registry import Entry, Space
from leafboard_classifiers.splits import inner_folds, subsample
from leafboard_classifiers.tuning.inputs import RIDGES, UNWHITENED, View, views
from leafboard_classifiers.tuning.search import search
from leafboard_classifiers.tuning.shortcuts import InnerFold
from leafboard_datasets import Floats, Labels, Mask

_INNER_FOLDS = 4
_MOST_ROWS = 1500


class Tuned(CandidateModel):
    """A classifier whose input and settings are chosen on inner folds of whole groups.

    The choice is then fitted on all the rows. `tuned` makes one from a name.

    Args:
        classifier: Any scikit-learn classifier.
        space: The settings to try.
        preprocess: With any steps, they are the input, and only the settings are chosen.
        choose_input: If not, the same holds without any steps.
        axis: Each band's position. Without it, the values are whitened but never filtered.

    The other arguments are those of `CandidateModel`.

    Attributes:
        chosen_: The chain under "preprocess", and the settings from the grid.
    """

    def __init__(
        self,
        classifier: BaseEstimator,
        space: Space,
        random_state: int | None = None,
        preprocess: Sequence[Any] = (),
        augment: int = 0,
        validation: float = VALIDATION_SHARE,
        axis: Floats | None = None,
        backbone: Backbone | None = None,
        choose_input: bool = True,
    ) -> None:
        super().__init__(classifier, random_state, preprocess, augment, validation, axis, backbone)
        self.space = space
        self.choose_input = choose_input

    def fit(
        self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None, given: Mask | None = None
    ) -> Self:
        """Choose and fit on values (rows, bands) and labels (rows,). No split cuts a group."""
        units = None if groups is None else np.asarray(groups)
        return super().fit(np.asarray(X, np.float64), np.asarray(y), units, given)

    def diagnostics(self) -> dict[str, Any]:
        """The classifier's own, and under "tuning" what was chosen."""
        return super().diagnostics() | ({"tuning": self.chosen_} if self.chosen_ else {})

    def _configured(self) -> Any:
        return clone(self.classifier).set_params(**self.space.fixed)

    def _parts(self, X: Floats, y: Labels, groups: Labels | None) -> list[Any]:
        rng, steps, classifier = (
            generator(self.random_state),
            [*self.preprocess],
            self._configured(),
        )
        self.chosen_: dict[str, Any] = {}
        given = bool(steps) or not self.choose_input
        if given and not self.space.grid:
            return [classifier, *steps]
        if len(y) > _MOST_ROWS:
            some = subsample(y, None, _MOST_ROWS / len(y), rng)
            X, y, groups = X[some], y[some], None if groups is None else groups[some]
        codes = np.unique(y, return_inverse=True)[1]
        if not (folds := inner_folds(codes, groups, rng, _INNER_FOLDS)):
            self.notes_.append("not tuned, since no group can be spared")
            return [classifier, *steps]
        classifier.set_params(**{} if given else self.space.whitened)

        def scores_of(fold: InnerFold, settings: dict[str, Any]) -> Floats:
            model = CandidateModel(clone(classifier).set_params(**settings), self.random_state)
            scores, probabilities = model.fit(fold.X, fold.y).class_scores(fold.held)
            if scores is None:
                return np.eye(codes.max() + 1)[model.predict(fold.held)]
            return np.log(scores + 0.01) if probabilities else scores

        ridges = RIDGES
        if given:
            inputs = [View("", fit_chain(steps, X, y, self.axis)[1], codes, folds)]
            ridges = (UNWHITENED,)
        else:
            inputs = [*views(X, codes, self.axis, folds)]
        truth = np.concatenate([codes[held] for held in folds])
        best = search(self.space, inputs, ridges, truth, classifier.get_params(), scores_of)
        if not given:
            ridge = np.format_float_positional(best.ridge, trim="-")
            self.chosen_["preprocess"] = f"{best.view.chain},whiten:{ridge}".lstrip(",")
            steps = parse_chain(self.chosen_["preprocess"])
        self.chosen_ |= best.settings
        return [classifier.set_params(**best.settings), *steps]


def tuned(name: str | Entry, /, **settings: Any) -> Tuned:
    """A new, unfitted estimator that tunes a registered classifier. `settings` stay as given.

    >>> from leafboard_datasets import load
    >>> pines = load("indian-pines", classes=["Woods", "Grass-trees"])
    >>> model = tuned("knn", n_neighbors=3).set_params(axis=pines.axis, random_state=0)
    >>> list(model.fit(pines.X, pines.labels, groups=pines.groups).chosen_)
    ['preprocess']
    """
    entry = find(name) if isinstance(name, str) else name
    if entry.space is None:
        raise ModelError(f"{entry.name} has no search space. Give one to `Tuned`.")
    return Tuned(create(entry, **settings), entry.space.without(settings))
