import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from leafboard_classifiers import create
from simulated import spectra


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("scale", [True, False])
@pytest.mark.parametrize(
    ("name", "settings", "theirs", "method"),
    [
        ("logistic", {"C": 4}, LogisticRegression(alpha=0.25), "predict_proba"),
        (
            "rbf-svm",
            {"C": 3, "gamma": 0.1},
            SVC(C=3, gamma=0.1, break_ties=True),
            "decision_function",
        ),
        ("knn", {"n_neighbors": 7}, KNeighborsClassifier(7), "predict_proba"),
    ],
)
def test_equals_scikit_learns(name, settings, theirs, method, scale, classes):
    X, y, _ = spectra(rows=96, classes=classes, effect=1)
    new = spectra(rows=48, classes=classes, effect=1, seed=1)[0]
    ours = create(name, scale=scale, **settings).fit(X, y)
    scaler = StandardScaler() if scale else None
    theirs = make_pipeline(scaler, theirs).fit(X, y)
    np.testing.assert_allclose(getattr(ours, method)(new), getattr(theirs, method)(new), atol=1e-6)
    np.testing.assert_array_equal(ours.predict(new), theirs.predict(new))


def test_boosting_learns_from_a_few_rows():
    X, y, _ = spectra(rows=36, effect=6)
    assert create("gradient-boosting", max_iter=10).fit(X, y).score(X, y) > 0.9
