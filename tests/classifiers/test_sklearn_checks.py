"""scikit-learn's own estimator checks, once for each estimator class. None is excused."""

from functools import cache

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from leafboard_classifiers import create
from leafboard_classifiers.base import Classifier
from leafboard_classifiers.hybrid import search
from leafboard_classifiers.hybrid.space import decode
from leafboard_classifiers.networks import program
from leafboard_classifiers.registry import BUILT_IN

NETWORK = {"epochs": 8, "learning_rate": 0.003}
TINY = {
    "svm": {},
    "pls-da": {},
    "logistic": {},
    "rbf-svm": {},
    "knn": {},
    "auto": {},
    "ann-ica": {"evaluations": 3, "epochs": 40},
    "ann-ica-fixed": {"epochs": 40},
    "cnn1": NETWORK,
    "gcn": {**NETWORK, "regions": 2, "levels": (2,), "width": 16},
}


@pytest.fixture(scope="module", autouse=True)
def _quick_compiling():
    """The checks use many shapes of tiny data, so nearly all their time goes to compiling.

    A search here compiles one training function. `test_conformance` has all four.
    """
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(search, "decode", lambda at: decode(at)._replace(training="trainrp"))
        patch.setattr(program, "program", cache(program.program.__wrapped__))
        yield


@parametrize_with_checks(
    [create(name, **settings) for name, settings in TINY.items()],
)
def test_estimator_check(estimator, check):
    check(estimator)


def test_every_class_of_ours_is_checked():
    ours = {type(made) for entry in BUILT_IN if isinstance(made := create(entry), Classifier)}
    assert ours == {type(create(name)) for name in TINY}
