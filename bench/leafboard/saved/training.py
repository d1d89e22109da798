"""Train one candidate on the samples of one dataset."""

import pickle
import random
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from leafboard.execute.task import Samples, seed_globals
from leafboard.plan.candidates import Candidate
from leafboard.saved.conversion import draw_probes
from leafboard.saved.novelty import learn_region
from leafboard.saved.trained import Inputs, Trained, as_vectors
from leafboard_classifiers.arrays import Floats, Ints
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.photographs.backbone import Backbone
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
    candidate: Candidate, samples: Samples, inputs: Inputs, about: dict[str, Any], rows: Ints
) -> Trained:
    """The candidate, fitted on these rows of the samples."""
    y, groups = samples.y[rows], None if samples.groups is None else samples.groups[rows]
    estimator: CandidateModel = pickle.loads(candidate.pickled)
    estimator.random_state, estimator.axis = about["seed"], samples.axis
    with _seeded(about["seed"]):
        # On a copy, since a plug-in may work in place, and these may be the caller's own values.
        estimator.fit(samples.X[rows], samples.classes[y], groups)
    _forget_paths(estimator.classifier_)
    X = samples.X if len(rows) == len(samples.X) else samples.X[rows]
    rng = np.random.default_rng(about["seed"])
    region = learn_region(as_vectors(estimator, X), y, groups, rng)
    probes = None if inputs.axis is None else draw_probes(X, y, rng)
    trained = Trained(about, samples.classes, inputs, estimator, region, probes=probes)
    answers = trained.answer((checks := _checks(X, y)).copy())
    # A plug-in may answer at random, and then no answer can be held against it.
    repeats = answers.agree(trained.answer(checks.copy()))
    return trained._replace(check=(checks, answers) if repeats else None)


def _checks(X: Floats, y: Ints) -> Floats:
    """Inputs that give no sample away: class means, or one map or image in its mean colour."""
    if X.ndim == 2:
        return np.array([X[y == code].mean(axis=0) for code in np.unique(y)[:_CHECKS]])
    item = np.asarray(X[0])
    return np.full((1, *item.shape), item.mean(axis=(0, 1), dtype=float).astype(item.dtype))


def _forget_paths(classifier: Any) -> None:
    """A fine-tuned network has its weights, and where they began is no one else's business."""
    for name, value in vars(classifier).items():
        if isinstance(value, Backbone):
            setattr(classifier, name, value._replace(weights=None))


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    """Seed the global generators, then give the caller's back."""
    python, numpy = random.getstate(), np.random.get_state()  # noqa: NPY002
    seed_globals(seed)
    try:
        yield
    finally:
        random.setstate(python)
        np.random.set_state(numpy)  # noqa: NPY002
