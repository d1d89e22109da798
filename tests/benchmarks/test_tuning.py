"""Tuning beside `GridSearchCV`, on simulated spectra: 600 x 200, in groups of four."""

import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import Pipeline

import simulated
from leafboard_classifiers import BUILT_IN, create, inner_folds, tuned
from leafboard_classifiers.preprocessing.chain import parse_chain
from leafboard_classifiers.tuning.inputs import RIDGES, InnerSplit, Input
from leafboard_classifiers.tuning.search import points, shortlist

X, Y, GROUPS = simulated.spectra(rows=600, bands=200, effect=0.3)
CODES = np.unique(Y, return_inverse=True)[1]
HELD = inner_folds(CODES, GROUPS, np.random.default_rng(0), 4)
SPLIT = InnerSplit(X, CODES, HELD, np.arange(200.0))
CLASSIC = [entry for entry in BUILT_IN if entry.family == "classic"]


def grid_search(model, inputs, grid):
    steps = [Pipeline([*map(named, parse_chain(input.chain))]) for input in inputs]
    choices = [{"input": steps, **{f"model__{k}": [v] for k, v in p.items()}} for p in grid]
    folds = [(np.flatnonzero(~held), np.flatnonzero(held)) for held in HELD]
    pipeline = Pipeline([("input", "passthrough"), ("model", model)])
    return GridSearchCV(pipeline, choices, cv=folds, error_score="raise").fit(X, Y)


def named(step):
    return type(step).__name__, step


def ours():
    for entry in CLASSIC:
        tuned(entry).set_params(axis=SPLIT.axis, random_state=0).fit(X, Y, GROUPS)


def the_same_fits():
    """The probe on every input, then each model on its shortlist, as `Tuned` does it."""
    for entry in CLASSIC:
        space = entry.space
        grid_search(create("lda", solver="lsqr", shrinkage=1), EVERY_INPUT, [{}])
        grid_search(create(entry, **space.whitened), SHORTLIST[: space.inputs], points(space, 200))


EVERY_INPUT = [Input(v, ridge, n) for v in SPLIT.views() for ridge in RIDGES for n in (True, False)]
SHORTLIST = shortlist(SPLIT.views(), SPLIT.truth, max(entry.space.inputs for entry in CLASSIC))


@pytest.mark.parametrize("name", ["leafboard", "GridSearchCV"])
def test_tuning_the_classic_models(timed, name):
    work, rounds = (ours, 3) if name == "leafboard" else (the_same_fits, 1)
    timed("Tuning the seven classic models: seconds", name, work, rounds, warm=False)
