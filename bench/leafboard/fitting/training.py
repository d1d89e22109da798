"""Train one candidate on the samples of one dataset."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from leafboard.core.trial import Candidate, Samples
from leafboard.execute.kinds import kind_of
from leafboard.execute.training import train
from leafboard.modelfile.domain import learn_domain
from leafboard.modelfile.trained import Inputs, Trained
from leafboard.predict.conversion import draw_probes
from leafboard_classifiers import Backbone, BandRange, CandidateModel
from leafboard_datasets import Dataset, Ints


def cropped(dataset: Dataset, candidate: Candidate) -> Dataset:
    """Without the bands that a first `range` step drops, so that new data need not have them."""
    first = next(iter(candidate.steps), None)
    if dataset.axis is None or not isinstance(first, BandRange):
        return dataset
    kept = BandRange(first.start, first.end, dataset.axis).fit(dataset.X[:1]).kept_
    return replace(dataset, X=dataset.X[:, kept], axis=dataset.axis[kept])


def trained_on(
    candidate: Candidate, samples: Samples, inputs: Inputs, about: dict[str, Any], rows: Ints
) -> Trained:
    """The candidate, fitted on these rows of the samples."""
    y, groups = samples.y[rows], None if samples.groups is None else samples.groups[rows]
    estimator: CandidateModel = pickle.loads(candidate.pickled)
    with _generators_restored():
        train(estimator, samples, rows, about["seed"])
    _forget_paths(estimator.classifier_)
    X = samples.X if len(rows) == len(samples.X) else samples.X[rows]
    kind, rng = kind_of(candidate.backbone), np.random.default_rng(about["seed"])
    domain = learn_domain(kind.vectors(estimator, X), y, groups, rng)
    probes = None if inputs.axis is None else draw_probes(X, y, rng)
    trained = Trained(about, samples.classes, inputs, estimator, domain, probes=probes)
    answers = trained.answer((checks := kind.checks(X, y)).copy())
    # A plug-in may answer at random, and then no answer can be held against it.
    repeats = answers.agree(trained.answer(checks.copy()))
    return trained._replace(check=(checks, answers) if repeats else None)


def _forget_paths(classifier: Any) -> None:
    """A fine-tuned network has its weights, and where they began is no one else's business."""
    for name, value in vars(classifier).items():
        if isinstance(value, Backbone):
            setattr(classifier, name, value._replace(weights=None))


@contextmanager
def _generators_restored() -> Iterator[None]:
    """Give the caller's global generators back, which training seeds."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
