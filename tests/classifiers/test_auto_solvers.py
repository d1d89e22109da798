"""The closed forms behind `auto`, against scikit-learn's estimators fitted the long way."""

import numpy as np
import pytest
from scipy.special import softmax
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import linear_kernel, rbf_kernel
from sklearn.preprocessing import KernelCenterer

from leafboard_classifiers.ensemble.exact import LeaveGroupOut
from leafboard_classifiers.ensemble.recipes import Recipe
from leafboard_classifiers.ensemble.ridge import PENALTIES
from leafboard_classifiers.ensemble.stacking import calibrate, weigh
from leafboard_classifiers.ensemble.streamed import InnerFolds
from leafboard_classifiers.ensemble.views import learn_basis
from leafboard_classifiers.splits import inner_folds

RNG = np.random.default_rng(0)
Y = RNG.choice(3, 90, p=[0.5, 0.3, 0.2])
X = RNG.normal(size=(90, 6)) + np.eye(3, 6)[Y]
# Of many sizes, from one row up, and of mixed classes.
GROUPS = np.sqrt(RNG.integers(0, 400, 90)).astype(int)


@pytest.mark.parametrize("gamma", [0, 0.5])
def test_held_out_responses_equal_kernel_ridge_without_the_group(gamma):
    basis = learn_basis(Recipe("raw", gamma=gamma), X)
    points = X @ basis.projection - basis.centre
    kernel = rbf_kernel(points, gamma=1) if gamma else linear_kernel(points)
    variance = KernelCenterer().fit_transform(kernel).trace() / len(X)
    ours = LeaveGroupOut(X, Y, GROUPS, 3).path(basis).held_out[0]
    for group in np.unique(GROUPS):
        out, at = group == GROUPS, group % len(PENALTIES)
        centre, targets = KernelCenterer().fit(kernel[~out][:, ~out]), np.eye(3)[Y[~out]]
        ridge = KernelRidge(alpha=PENALTIES[at] * variance, kernel="precomputed")
        ridge.fit(centre.transform(kernel[~out][:, ~out]), targets - targets.mean(axis=0))
        theirs = ridge.predict(centre.transform(kernel[out][:, ~out]))
        np.testing.assert_allclose(ours[at, out], theirs, atol=1e-6)


def lda(rows, new):
    """Its probabilities, less the prior."""
    model = LinearDiscriminantAnalysis(solver="lsqr").fit(X[rows], Y[rows])
    return softmax(model.decision_function(X[new]) - np.log(model.priors_), axis=1)


def test_the_second_reading_with_little_penalty_is_lda():
    basis = learn_basis(Recipe("raw"), X)
    held_out, weights, offsets = (a[1, 0] for a in LeaveGroupOut(X, Y, GROUPS, 3).path(basis))
    ours = softmax(basis.features(X) @ weights + offsets, axis=1)
    np.testing.assert_allclose(ours, lda(Y >= 0, Y >= 0), atol=0.005)
    for group in np.unique(GROUPS):
        out = group == GROUPS
        np.testing.assert_allclose(softmax(held_out[out], axis=1), lda(~out, out), atol=0.005)


@pytest.mark.parametrize("gamma", [0, 0.5])
def test_streaming_gives_the_exact_fit(gamma):
    basis = learn_basis(Recipe("raw", gamma=gamma), X)
    solvers = LeaveGroupOut(X, Y, GROUPS, 3), InnerFolds(X, Y, GROUPS, 3, np.random.default_rng(0))
    paths = (solver.path(basis) for solver in solvers)
    exact, streamed = ((basis.features(X + 0.1) @ p.weights + p.offsets)[:, 4:] for p in paths)
    np.testing.assert_allclose(streamed, exact, rtol=1e-3, atol=1e-3)


def test_streaming_scores_each_fold_by_a_fit_without_it():
    basis = learn_basis(Recipe("raw"), X)
    held_out = InnerFolds(X, Y, GROUPS, 3, np.random.default_rng(0)).path(basis).held_out[1, 0]
    theirs = np.vstack([lda(~f, f) for f in inner_folds(Y, GROUPS, np.random.default_rng(0), 3)])
    ours = softmax(held_out, axis=1)
    np.testing.assert_allclose(np.sort(ours, axis=0), np.sort(theirs, axis=0), atol=0.005)


def test_multiplier_and_weights_are_those_of_logistic_regression():
    rng = np.random.default_rng(0)
    evidence = rng.normal(size=(2000, 2))
    y = (evidence @ [2, 0.5] + rng.logistic(size=2000) > 0).astype(int)
    logits = evidence.T[:, :, None] * [0, 1]
    theirs = LogisticRegression(alpha=1e-9, fit_intercept=False)
    weights = weigh(logits, np.zeros((2000, 2)), y, np.zeros(2))[0]
    np.testing.assert_allclose(weights, theirs.fit(evidence, y).coef_[0], rtol=0.01)
    multiplier = calibrate(logits, y)[0][:1]
    np.testing.assert_allclose(multiplier, theirs.fit(evidence[:, :1], y).coef_[0], rtol=0.01)
