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
from leafboard_classifiers.preprocessing.chain import parse_chain
from leafboard_classifiers.registry import Entry
from leafboard_classifiers.spaces import Space
from leafboard_classifiers.splits import inner_folds, subsample
from leafboard_classifiers.tuning.inputs import InnerSplit, Input
from leafboard_classifiers.tuning.search import search, shortlist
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
        preprocess: Steps that come before any that are chosen.
        choose_input: If not, those steps make the input, and only the settings are chosen.
        axis: Each band's position. Without it, the values are whitened but never filtered.

    The other arguments are those of `CandidateModel`.

    Attributes:
        chosen_: The further steps under "preprocess", and the settings from the grid.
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
        self.chosen_: dict[str, Any] = {}
        is_open = self.choose_input
        space = self.space if is_open else self.space.widened()
        if not (is_open or space.grid) or (split := self._inner_split(X, y, groups)) is None:
            return [self._configured(), *self.preprocess]
        inputs = shortlist(split.views(), split.truth, space.inputs) if is_open else []
        inputs += [Input(split.view())] if space.unprocessed or not is_open else []
        best = search(space, inputs, split.truth, self._scores, self._configured().get_params())
        self.chosen_ = ({"preprocess": best.input.chain} if is_open else {}) | best.settings
        steps = [*self.preprocess, *parse_chain(best.input.chain)]
        return [self._set_for(best.input, best.settings), *steps]

    def _inner_split(self, X: Floats, y: Labels, groups: Labels | None) -> InnerSplit | None:
        rng = generator(self.random_state)
        if len(y) > _MOST_ROWS:
            some = subsample(y, None, _MOST_ROWS / len(y), rng)
            X, y, groups = X[some], y[some], None if groups is None else groups[some]
        codes = np.unique(y, return_inverse=True)[1]
        if held := inner_folds(codes, groups, rng, _INNER_FOLDS):
            return InnerSplit(X, codes, held, self.axis, self.preprocess)
        self.notes_.append("not tuned, since no group can be spared")
        return None

    def _set_for(self, input: Input, settings: dict[str, Any]) -> Any:
        whitened = {} if input.ridge is None else self.space.whitened
        return self._configured().set_params(**{**whitened, **settings})

    def _scores(self, input: Input, fold: InnerFold, settings: dict[str, Any]) -> Floats:
        classifier = self._set_for(input, {**settings, **self.space.short})
        model = CandidateModel(classifier, self.random_state).fit(fold.X, fold.y)
        scores, probabilities = model.class_scores(fold.held)
        if scores is None:
            return np.eye(fold.y.max() + 1)[model.predict(fold.held)]
        return np.log(scores + 0.01) if probabilities else scores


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
