import numpy as np
import pytest
from sklearn.cross_decomposition import PLSRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from leafboard_classifiers.classic import pls_da, svm
from leafboard_classifiers.classic.pls_da import PLSDA
from simulated import spectra


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("precompute_up_to", [0, 8000])
def test_svm_equals_scikit_learns(classes, precompute_up_to, monkeypatch):
    monkeypatch.setattr(svm, "_MOST_ROWS_TO_PRECOMPUTE", precompute_up_to)
    X, y, _ = spectra(classes=classes, effect=1)
    new = spectra(classes=classes, effect=1, seed=1)[0]
    ours = svm.LinearSVM().fit(X, y)
    theirs = make_pipeline(StandardScaler(), SVC(kernel="linear")).fit(X, y)
    np.testing.assert_allclose(
        ours.decision_function(new), theirs.decision_function(new), atol=1e-6
    )
    np.testing.assert_array_equal(ours.predict(new), theirs.predict(new))


@pytest.mark.parametrize("components", [1, 4, 12])
def test_pls_equals_scikit_learns(components):
    X, y, _ = spectra()
    targets = (y[:, None] == np.unique(y)).astype(float)
    theirs = PLSRegression(components, scale=False, tol=1e-20, max_iter=10**5).fit(X, targets)
    ours = PLSDA(components, scale=False).fit(X, y)
    np.testing.assert_allclose(ours.decision_function(X), theirs.predict(X), atol=1e-6)


def test_pls_takes_more_components_when_a_nuisance_hides_the_classes():
    X, y, groups = spectra()
    rng = np.random.default_rng(0)
    hidden = X + rng.normal(size=(len(X), 6)) @ rng.normal(size=(6, X.shape[1]))
    plain, harder = (PLSDA(random_state=0).fit(values, y, groups) for values in (X, hidden))
    assert plain.diagnostics()["components"] < 6 < harder.diagnostics()["components"]
    assert harder.score(hidden, y) > 0.95


def test_pls_inner_folds_keep_groups_whole(monkeypatch):
    X, y, groups = spectra()
    trained_on, fit_pls = [], pls_da.fit_pls
    monkeypatch.setattr(pls_da, "fit_pls", lambda X, *a: trained_on.append(X) or fit_pls(X, *a))
    PLSDA(scale=False).fit(X, y, groups)
    assert len(trained_on) == 6
    for rows in trained_on[:5]:
        inside = np.isin(X[:, 0], rows[:, 0])
        assert 0 < inside.sum() < len(X)
        assert not set(groups[inside]) & set(groups[~inside])
