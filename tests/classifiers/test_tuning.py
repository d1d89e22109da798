"""Tuning: what it may see, what it shares, and what it leaves as it was given."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import brier_score_loss

from leafboard_classifiers import BUILT_IN, Log, Space, Tuned, Whiten, create, inner_folds, tuned
from leafboard_classifiers.preprocessing.chain import apply_chain, fit_chain, parse_chain
from leafboard_classifiers.preprocessing.whitening import Spread
from leafboard_classifiers.tuning.inputs import InnerSplit, Input
from leafboard_classifiers.tuning.search import brier, points
from leafboard_classifiers.tuning.shortcuts import SHORTCUTS, nearest_mean
from simulated import spectra

X, Y, GROUPS = spectra()
X_NEW, Y_NEW, _ = spectra(rows=120, seed=1)
AXIS = 400.0 + 10 * np.arange(X.shape[1])
CODES = np.unique(Y, return_inverse=True)[1]
FOLDS = inner_folds(CODES, GROUPS, np.random.default_rng(0), 3)
SPLIT = InnerSplit(X, CODES, FOLDS, AXIS)
# The other networks differ from these only in their layers or their search.
ENTRIES = [
    entry
    for entry in BUILT_IN
    if entry.space
    and (entry.family in ("classic", "ensemble") or entry.name in ("cnn1", "gcn", "ann-ica-fixed"))
]


def fitted(entry, X=X, y=Y):
    model = tuned(entry, **entry.test_settings).set_params(axis=AXIS, random_state=0)
    return model.fit(X, y, GROUPS)


def as_its_chain_gives(input):
    """The first inner fold's training values, their class codes, and its held values."""
    held = FOLDS[0]
    steps, Z = fit_chain(parse_chain(input.chain), X[~held], CODES[~held], AXIS)
    return Z, CODES[~held], apply_chain(steps, X[held])


@pytest.mark.parametrize("normalise", [False, True])
@pytest.mark.parametrize("view", [*SPLIT.views()], ids=lambda view: view.chain)
def test_the_shared_work_gives_what_the_inputs_own_chain_does(view, normalise):
    input = Input(view, 0.01, normalise)
    (Z, _, held), fold = as_its_chain_gives(input), input.folds()[0]
    np.testing.assert_allclose(np.r_[fold.X, fold.held], np.r_[Z, held], atol=1e-5)


@pytest.mark.parametrize(
    ("values", "axis", "chains"),
    [
        (X - X.mean(), AXIS, ["", "", "snv,d1:7", "d1:15", "d1:3", "d2:11"]),
        (X[:, :10], AXIS[:10], ["", "log"]),
        (X, None, [""]),
        (np.tile(X, 20) - X.mean(), np.arange(640.0), ["bin:2", "bin:2", "bin:2,snv,d1:7"]),
    ],
    ids=["often negative", "few bands", "named features", "many bands"],
)
def test_only_the_views_that_suit_the_values_are_offered(values, axis, chains):
    offered = [view.chain for view in InnerSplit(values, CODES, FOLDS, axis).views()]
    assert offered[: 3 if values.shape[1] > 600 else None] == chains


@pytest.mark.parametrize("entry", ENTRIES, ids=lambda entry: entry.name)
def test_a_tuned_model_learns_and_scores_chance_on_labels_shuffled_by_group(entry):
    assert fitted(entry).score(X_NEW, Y_NEW) > 0.85
    # Each true class gets every label about equally often, so that no luck can link the two.
    shuffled = Y.copy()
    for label in np.unique(Y):
        own = np.unique(GROUPS[label == Y], return_inverse=True)[1]
        shuffled[label == Y] = np.unique(Y)[
            np.random.default_rng(0).permutation(own.max() + 1) % 3
        ][own]
    assert fitted(entry, y=shuffled).score(X_NEW, Y_NEW) < 0.55


@pytest.mark.parametrize("entry", [e for e in ENTRIES if e.space.shortcut], ids=lambda e: e.name)
def test_a_shortcut_gives_the_answers_of_the_model_itself(entry):
    input, grid = Input(SPLIT.view(), 0.1, True), points(entry.space, 32)
    Z, y, held = as_its_chain_gives(input)
    shared = SHORTCUTS[entry.space.shortcut](input.rotated_folds()[0], grid)
    for point, scores in zip(grid, shared, strict=True):
        model = create(entry, scale=False, **point).fit(Z, y)
        if hasattr(model, "predict_proba"):
            votes = model.predict_proba(held) * point["n_neighbors"]
            np.testing.assert_allclose(scores, np.log(votes + 0.5))
        else:
            np.testing.assert_allclose(scores, model.decision_function(held), atol=0.01)


def test_the_loss_is_the_brier_score_at_its_best_sharpness():
    scores = 50 * (np.eye(3)[CODES] + np.random.default_rng(0).normal(size=(len(Y), 3))) + 9
    losses = [brier_score_loss(CODES, softmax(scores / t, axis=1)) for t in range(20, 100)]
    assert brier(scores, CODES) == pytest.approx(min(losses), abs=0.005)


def test_the_probe_is_lda_with_a_wholly_shrunk_covariance():
    input = Input(SPLIT.view(), 0.1)
    Z, y, held = as_its_chain_gives(input)
    lda = create("lda", solver="lsqr", shrinkage=1).fit(Z, y)
    np.testing.assert_allclose(
        nearest_mean(input.rotated_folds()[0]), lda.decision_function(held), atol=1e-3
    )


@pytest.mark.parametrize("given", [False, True], ids=["chosen", "given"])
def test_whitening_is_refitted_in_each_inner_fold_on_whole_groups(monkeypatch, given):
    seen, of = [], Spread.of
    monkeypatch.setattr(Spread, "of", lambda X, *rest: seen.append(X) or of(X, *rest))
    model = tuned("svm").set_params(preprocess=[Whiten()] * given, choose_input=not given)
    # Labels that only whitening brings out, so that the last fit is a whitened one.
    values = X + np.random.default_rng(0).normal(size=(len(X), 1))
    model.set_params(random_state=0).fit(values, Y, GROUPS)
    *inner, final = (np.isin(values[:, 0], each[:, 0]) for each in seen)
    assert final.all()
    assert len(inner) == 4
    assert (np.sum(inner, axis=0) == 3).all()
    assert all(not set(GROUPS[rows]) & set(GROUPS[~rows]) for rows in inner)


def test_what_is_given_stays():
    model = tuned("rbf-svm", C=7).set_params(axis=AXIS).fit(X, Y, GROUPS)
    assert (model.classifier_.C, list(model.chosen_)) == (7, ["preprocess", "gamma"])
    model = tuned("svm").set_params(preprocess=[Log()], choose_input=False).fit(X, Y, GROUPS)
    assert (list(map(type, model.steps_)), list(model.chosen_)) == ([Log], ["C"])
    assert model.classifier_.scale


@pytest.mark.parametrize(
    ("name", "given", "left"),
    [
        ("lda", {"solver": "svd"}, {"shrinkage": None}),
        ("pls-da", {"max_components": 3}, {"components": None}),
        ("cnn1", {"epochs": 2}, {"min_steps": 0}),
    ],
)
def test_nothing_chosen_overrules_a_given_setting(name, given, left):
    settings = tuned(name, **given).fit(X, Y, GROUPS).classifier_.get_params()
    assert settings.items() >= (given | left).items()


def test_a_given_input_gets_the_weaker_penalty_that_it_needs():
    # Broad shapes vary far more than the classes differ.
    shapes = np.cos(np.outer(np.arange(6), np.linspace(0, np.pi, 32)))
    values = X + 0.3 * np.random.default_rng(0).normal(size=(len(X), 6)) @ shapes
    model = tuned("svm").set_params(choose_input=False, random_state=0).fit(values, Y, GROUPS)
    assert model.chosen_["C"] > 10 / 32


def test_given_steps_come_before_the_chosen_ones():
    model = tuned("lda").set_params(preprocess=parse_chain("range:400:590"), axis=AXIS)
    assert model.fit(X, Y, GROUPS).classifier_.n_features_in_ == 20
    assert "whiten" in model.chosen_["preprocess"]


def test_any_estimator_is_tuned_by_a_space_of_its_own():
    model = Tuned(RidgeClassifier(), Space({"alpha": (1e9, 1)}, inputs=2), random_state=0)
    rare = (Y != "rust") | (np.arange(len(Y)) % 4 == 0)
    assert clone(model).fit(X[rare], Y[rare]).chosen_["alpha"] == 1


def test_with_one_group_for_each_class_nothing_is_chosen():
    model = tuned("svm").fit(X, Y, groups=Y)
    assert model.diagnostics()["notes"] == ["not tuned, since no group can be spared"]
    assert model.score(X_NEW, Y_NEW) > 0.7
