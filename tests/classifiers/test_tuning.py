"""Tuning: what it may see, what it shares, and what it leaves as it was given."""

import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.stats import zscore
from sklearn.base import clone
from sklearn.linear_model import RidgeClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

from leafboard_classifiers import BUILT_IN, Log, Space, Tuned, Whiten, create, inner_folds, tuned
from leafboard_classifiers.preprocessing.whitening import Spread
from leafboard_classifiers.tuning.inputs import View, views
from leafboard_classifiers.tuning.search import points
from leafboard_classifiers.tuning.shortcuts import SHORTCUTS, nearest_mean
from simulated import spectra

X, Y, GROUPS = spectra()
X_NEW, Y_NEW, _ = spectra(rows=120, seed=1)
AXIS = 400.0 + 10 * np.arange(X.shape[1])
CODES = np.unique(Y, return_inverse=True)[1]
FOLDS = inner_folds(CODES, GROUPS, np.random.default_rng(0), 3)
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


@pytest.mark.parametrize("rows", [240, 18])
def test_whitening_is_the_inverse_root_of_the_covariance_within_classes(rows):
    Z, y = zscore(X[:rows]), CODES[:rows]
    residuals = Z - np.array([Z[y == code].mean(axis=0) for code in range(3)])[y]
    root = fractional_matrix_power(residuals.T @ residuals / rows + 0.01 * np.eye(32), -0.5)
    expected = Z @ root / (Z @ root).std()
    np.testing.assert_allclose(Whiten().fit_transform(X[:rows], y), expected, atol=1e-8)


@parametrize_with_checks([Whiten()])
def test_whitening_is_a_scikit_learn_transformer(estimator, check):
    check(estimator)


def test_log_takes_any_unit_and_refuses_what_is_often_negative():
    np.testing.assert_allclose(Log().fit_transform(4000 * X), np.log(X / np.quantile(X, 0.9)))
    with pytest.raises(ValueError, match="log needs positive values"):
        Log().fit(X - X.mean())
    chains = [view.chain for view in views(X - X.mean(), CODES, AXIS, FOLDS)]
    assert chains == ["", "d1:7", "snv,d1:7", "d2:11"]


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
    fold, held = next(View("", X, CODES, FOLDS).whitened(0.1)), FOLDS[0]
    whiten, grid = Whiten(0.1).fit(X[~held], CODES[~held]), points(entry.space, 32)
    for point, scores in zip(grid, SHORTCUTS[entry.space.shortcut](fold, grid), strict=True):
        model = create(entry, scale=False, **point).fit(whiten.transform(X[~held]), CODES[~held])
        if hasattr(model, "predict_proba"):
            votes = model.predict_proba(whiten.transform(X[held])) * point["n_neighbors"]
            np.testing.assert_allclose(scores, np.log(votes + 0.5))
        else:
            np.testing.assert_allclose(
                scores, model.decision_function(whiten.transform(X[held])), atol=0.01
            )


def test_the_probe_is_the_tuned_lda():
    fold, held = next(View("", X, CODES, FOLDS).whitened(0.1)), FOLDS[0]
    whiten, lda = Whiten(0.1).fit(X[~held], CODES[~held]), create("lda", solver="lsqr", shrinkage=1)
    lda.fit(whiten.transform(X[~held]), CODES[~held])
    np.testing.assert_allclose(nearest_mean(fold), lda.decision_function(whiten.transform(X[held])))


def test_whitening_is_refitted_in_each_inner_fold_on_whole_groups(monkeypatch):
    seen, of = [], Spread.of
    monkeypatch.setattr(Spread, "of", lambda X, y: seen.append(X) or of(X, y))
    tuned("svm").set_params(random_state=0).fit(X, Y, GROUPS)
    *inner, final = (np.isin(X[:, 0], each[:, 0]) for each in seen)
    assert final.all()
    assert len(inner) == 4
    assert (np.sum(inner, axis=0) == 3).all()
    assert all(not set(GROUPS[rows]) & set(GROUPS[~rows]) for rows in inner)


def test_what_is_given_stays():
    model = tuned("rbf-svm", C=7).set_params(axis=AXIS).fit(X, Y, GROUPS)
    assert (model.classifier_.C, list(model.chosen_)) == (7, ["preprocess", "gamma"])
    model = tuned("svm").set_params(preprocess=[Log()]).fit(X, Y, GROUPS)
    assert (list(map(type, model.steps_)), list(model.chosen_)) == ([Log], ["C"])
    assert model.classifier_.scale


def test_any_estimator_is_tuned_by_a_space_of_its_own():
    model = Tuned(RidgeClassifier(), Space({"alpha": (1e9, 1)}, inputs=2), random_state=0)
    rare = (Y != "rust") | (np.arange(len(Y)) % 4 == 0)
    assert clone(model).fit(X[rare], Y[rare]).chosen_["alpha"] == 1


def test_with_one_group_for_each_class_nothing_is_chosen():
    model = tuned("svm").fit(X, Y, groups=Y)
    assert model.diagnostics()["notes"] == ["not tuned, since no group can be spared"]
    assert model.score(X_NEW, Y_NEW) > 0.7
