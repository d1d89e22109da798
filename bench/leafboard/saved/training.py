"""Train one candidate on the samples of one dataset."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from leafboard.execute.task import Samples
from leafboard.plan.candidates import Candidate
from leafboard.saved.novelty import learn_region
from leafboard.saved.trained import Inputs, Trained
from leafboard_classifiers.arrays import Ints
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.preprocessing.bands import BandRange
from leafboard_datasets import Dataset

_CHECKS = 8


def cropped(dataset: Dataset, candidate: Candidate) -> Dataset:
    """Without the bands that a first `range` step drops, so that new data need not have them."""
    first = next(iter(candidate.steps), None)
    if dataset.axis is None or not isinstance(first, BandRange):
        return dataset
    kept = BandRange(first.start, first.end, dataset.axis).fit(dataset.X[:1]).kept_
    return replace(dataset, X=dataset.X[:, kept], axis=dataset.axis[kept])


def train(
    candidate: Candidate,
    samples: Samples,
    inputs: Inputs,
    about: dict[str, Any],
    rows: Ints | slice,
) -> Trained:
    """The candidate, fitted on these rows of the samples."""
    X, y = samples.X[rows], samples.y[rows]
    groups = None if samples.groups is None else samples.groups[rows]
    estimator: CandidateModel = pickle.loads(candidate.pickled)
    estimator.random_state, estimator.axis = about["seed"], samples.axis
    region = learn_region(X, y, groups, np.random.default_rng(about["seed"]))
    means = np.array([X[y == code].mean(axis=0) for code in np.unique(y)[:_CHECKS]])
    with _seeded(about["seed"]):
        estimator.fit(X, samples.classes[y], groups)
    trained = Trained(about, samples.classes, inputs, estimator, region)
    answers = trained.answer(means)
    # A plug-in may answer at random, and then no answer can be held against it.
    return trained._replace(
        check=(means, answers) if answers.agree(trained.answer(means)) else None
    )


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators for plug-ins that draw from them, then give the caller's back."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
