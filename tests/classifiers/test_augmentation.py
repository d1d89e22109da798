"""Blends. Each row's values are a one-hot of its number, so a blend shows its parents."""

import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB

from leafboard_classifiers import create
from leafboard_classifiers.augmentation import with_blends
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.classic.pls_da import PLSDA
from leafboard_classifiers.hybrid import mlp

X, Y, GROUPS = np.eye(60), np.arange(60) // 2 % 3, np.arange(60) // 2


def sources(rows):
    return set(np.flatnonzero(rows.any(axis=0)))


def assert_fair(training, scored):
    assert set(scored.ravel()) == {0, 1}
    assert len(training) > len(sources(training))
    assert not set(GROUPS[list(sources(training))]) & set(GROUPS[list(sources(scored))])


def test_three_weighted_averages_of_two_spectra_of_one_class():
    values, labels, parents = with_blends(X, Y, 3, np.random.default_rng(0))
    np.testing.assert_array_equal(values[:60], X)
    assert len(values) == len(labels) == 240
    np.testing.assert_allclose(values.sum(axis=1), 1)
    for blend, label, pair in zip(values[60:], labels[60:], parents[60:], strict=True):
        assert np.flatnonzero(blend > 0).tolist() == sorted(pair)
        assert Y[pair].tolist() == [label, label]


def test_inner_folds_of_pls_da(monkeypatch):
    splits, errors = [], PLSDA._held_out_errors
    monkeypatch.setattr(PLSDA, "_held_out_errors", lambda s, *a: splits.append(a) or errors(s, *a))
    CandidateModel(create("pls-da", scale=False), 0, augment=3).fit(X, Y, GROUPS)
    assert len(splits) == 5
    for training, scored in splits:
        assert_fair(training.X, scored.X)


def test_inner_folds_of_an_ann(monkeypatch):
    seen, batch = [], mlp.Batch.of
    monkeypatch.setattr(mlp.Batch, "of", lambda rows, n: seen.append(rows.X) or batch(rows, n))
    CandidateModel(create("ann-ica-fixed", epochs=1, scale=False), 0, augment=3).fit(X, Y, GROUPS)
    assert len(seen) == 6
    for training, scored in zip(seen[::2], seen[1::2], strict=True):
        assert_fair(training, scored)


class Remembers(GaussianNB):
    def fit(self, X, y):
        self.X_ = X
        return super().fit(X, y)


def test_inner_folds_of_a_plug_in():
    search = GridSearchCV(Remembers(), {"var_smoothing": [1e-9]}, cv=3)
    fitted = CandidateModel(search, 0, augment=3).fit(X, Y, GROUPS).classifier_
    rows = fitted.best_estimator_.X_
    assert (len(rows), len(fitted.cv)) == (240, 3)
    for training, scored in fitted.cv:
        assert_fair(rows[training], rows[scored])


class SplitsByItself(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, groups=None):
        self.rows_ = len(X)
        return self


@pytest.mark.parametrize("groups", [None, GROUPS])
def test_a_plug_in_that_splits_by_itself_gets_no_blends_and_says_so(groups):
    model = CandidateModel(SplitsByItself(), augment=3).fit(X, Y, groups)
    assert model.classifier_.rows_ == 60
    assert "not augmented" in model.diagnostics()["notes"][0]
