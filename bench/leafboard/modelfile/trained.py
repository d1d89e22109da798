"""Everything that a saved model holds, and what it makes of values on its own axis."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from leafboard.modelfile.domain import Domain
from leafboard_classifiers import CandidateModel, Classifier, Input, ModelError
from leafboard_datasets import Floats, Ints, Labels

# Those whose class is the highest score's, so that a second pass would only double the time.
_BY_SCORE = [
    kind.predict for kind in (Classifier, RandomForestClassifier, HistGradientBoostingClassifier)
]


class Inputs(NamedTuple):
    """What a model takes.

    Attributes:
        axis: The positions of the bands that it uses, ascending. None without an axis.
        source_axis: Those of all the training data's bands, in the order of its columns.
        features: The columns' names, where there is no axis.
        backbone: For photographs, "NAME:SIZE".
        digest: Of that backbone's weights.
        kind: What the classifier takes of them.
    """

    axis: Floats | None
    source_axis: Floats | None
    features: tuple[str, ...]
    backbone: str | None = None
    digest: str | None = None
    kind: Input = "vectors"


class Answers(NamedTuple):
    """Class codes (rows,), and scores (rows, classes) unless the classifier gives none."""

    codes: Ints
    scores: Floats | None

    def agree(self, other: Answers) -> bool:
        """Whether they differ by no more than another processor's rounding."""
        if self.scores is None or other.scores is None:
            return self.scores is other.scores and np.array_equal(self.codes, other.codes)
        return bool(np.allclose(self.scores, other.scores, rtol=0.01, atol=0.01, equal_nan=True))


class Trained(NamedTuple):
    """A fitted candidate.

    Attributes:
        about: How it was made, as JSON values.
        classes: In natural order, which is that of codes and scores.
        inputs: What it takes.
        estimator: The preprocessing and the classifier.
        domain: Where its training data lay.
        check: Some inputs and its answers to them, which it must give again once loaded.
        probes: Simulated spectra (rows, bands), on which to try a conversion of the bands.
    """

    about: dict[str, Any]
    classes: Labels
    inputs: Inputs
    estimator: CandidateModel
    domain: Domain
    check: tuple[Floats, Answers] | None = None
    probes: Floats | None = None

    def answer(self, X: Floats) -> Answers:
        """The answers for values (rows, bands), or for a sequence of maps or images."""
        estimator, known = self.estimator, pd.Index(self.classes)
        by_score = type(estimator.classifier_).predict in _BY_SCORE
        # A step or a plug-in may work in place, and so spoil X for the second pass.
        scores, _ = estimator.class_scores(X if by_score else X.copy())
        if scores is not None and by_score:
            labels = estimator.classes_[scores.argmax(axis=1)]
        else:
            labels = estimator.predict(X)
        codes = known.get_indexer(pd.Index(labels))
        if (codes < 0).any():
            stray = labels[codes.argmin()]
            raise ModelError(f'{self.about["model"]} gave "{stray}", which is none of its classes.')
        if scores is None:
            return Answers(codes, None)
        return Answers(codes, scores[:, pd.Index(estimator.classes_).get_indexer(known)])
