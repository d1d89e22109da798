import numpy as np
import pytest
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import (
    HistGradientBoostingClassifier,
    RandomForestClassifier,
    StackingClassifier,
    VotingClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    LeaveOneGroupOut,
    LeaveOneOut,
    RepeatedStratifiedKFold,
    StratifiedKFold,
)
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from leafboard_classifiers import Entry, create
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.splits import FEWEST_VALIDATION_ROWS
from simulated import spectra

X, Y, GROUPS = spectra()


class Spy(ClassifierMixin, BaseEstimator):
    def fit(self, X, y, groups=None, validation=None):
        self.X_, self.groups_, self.validation_ = X, groups, validation
        return self


def groups_of(rows):
    return set(GROUPS[np.isin(X[:, 0], rows[:, 0])])


def test_validation_rows_are_whole_groups_that_training_never_sees():
    spy = CandidateModel(Spy(), 0).fit(X, Y, GROUPS).classifier_
    held, held_labels = spy.validation_
    assert (len(held), len(spy.X_)) == (24, 216)
    assert set(held_labels) == set(Y)
    assert set(spy.groups_) == groups_of(spy.X_)
    assert not groups_of(held) & groups_of(spy.X_)


def test_given_validation_rows_are_used_or_else_trained_on():
    given = np.arange(len(X)) < 40
    spy = CandidateModel(Spy()).fit(X, Y, GROUPS, given).classifier_
    np.testing.assert_array_equal(spy.validation_[0], X[:40])
    svm = CandidateModel(create("svm")).fit(X, Y, GROUPS, given).classifier_
    np.testing.assert_allclose(svm.mean_, X.mean(axis=0))


@pytest.mark.parametrize(
    "cv",
    [
        None,
        3,
        StratifiedKFold(4, shuffle=True),
        LeaveOneGroupOut(),
        RepeatedStratifiedKFold(n_splits=3),
        LeaveOneOut(),
    ],
)
def test_a_plug_ins_own_cross_validation_keeps_groups_whole(cv):
    search = make_pipeline(StandardScaler(), GridSearchCV(SVC(), {"C": [1]}, cv=cv))
    folds = CandidateModel(search, 0).fit(X, Y, GROUPS).classifier_[-1].cv
    assert len(folds) > 2
    assert all(not set(GROUPS[train]) & set(GROUPS[test]) for train, test in folds)


def test_a_pipelines_classifier_gets_the_groups_and_no_blends():
    model = CandidateModel(make_pipeline(StandardScaler(), Spy()), augment=3).fit(X, Y, GROUPS)
    np.testing.assert_array_equal(model.classifier_[-1].groups_, GROUPS)
    assert "not augmented" in model.diagnostics()["notes"][0]


@pytest.mark.parametrize("model", [Spy(), make_pipeline(StandardScaler(), Spy())])
def test_a_model_within_a_search_gets_the_groups_of_its_rows(model, monkeypatch):
    sizes = []
    monkeypatch.setattr(
        Spy, "fit", lambda self, X, y, groups=None: sizes.append((len(X), len(groups))) or self
    )
    monkeypatch.setattr(Spy, "score", lambda self, X, y, sample_weight=None: 1)
    monkeypatch.setattr(Spy, "classes_", np.unique(Y), raising=False)
    monkeypatch.setattr(Spy, "__sklearn_is_fitted__", lambda self: True, raising=False)
    CandidateModel(GridSearchCV(model, {}), 0).fit(X, Y, GROUPS)
    assert len(sizes) == 6
    assert all(rows == groups for rows, groups in sizes)


def test_a_model_that_groups_cannot_reach_is_noted():
    search = GridSearchCV(make_pipeline(SVC()), {"svc": [SVC(), create("pls-da")]})
    notes = CandidateModel(search, 0).fit(X, Y, GROUPS).diagnostics()["notes"]
    assert notes == ["it does not pass the groups on to the models that it holds"]


def test_too_small_a_validation_is_raised_before_any_step_sees_the_rows():
    model = CandidateModel(Spy(), 0, [StandardScaler()], validation=0.01).fit(X, Y, GROUPS)
    held = len(model.classifier_.validation_[0])
    assert held >= FEWEST_VALIDATION_ROWS
    assert model.steps_[0].n_samples_seen_ == len(X) - held
    assert "validation took" in model.diagnostics()["notes"][0]


def test_a_cv_that_cannot_be_replaced_is_noted():
    voting = VotingClassifier([("search", GridSearchCV(SVC(), {"C": [1]}))])
    assert "search__cv" in CandidateModel(voting).fit(X, Y, GROUPS).diagnostics()["notes"][0]


@pytest.mark.filterwarnings("ignore:Number of classes in training fold")
def test_stacking_gets_folds_that_hold_every_row_out():
    stack = create(Entry("stack", StackingClassifier([("logistic", LogisticRegression())])))
    one_wilted_plant = np.where(Y == "wilt", "only", GROUPS)
    folds = CandidateModel(stack, 0, augment=1).fit(X, Y, one_wilted_plant).classifier_.cv
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(X)))


def test_unset_seeds_are_set_and_chosen_ones_kept():
    forests = [make_pipeline(RandomForestClassifier(2, random_state=s)) for s in (None, 5)]
    seeds = [CandidateModel(f, 9).fit(X, Y).classifier_[0].random_state for f in forests]
    assert seeds == [9, 5]
    assert forests[0][0].random_state is None


def test_one_vs_one_values_are_not_taken_for_classes():
    shapes = [CandidateModel(SVC(decision_function_shape=s)).fit(X, Y) for s in ("ovo", "ovr")]
    np.testing.assert_array_equal(*(model.class_scores(X)[0] for model in shapes))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    ("classifier", "count"),
    [
        (LogisticRegression(), 33 * 3),
        (MLPClassifier((5,), max_iter=1), 33 * 5 + 6 * 3),
        (HistGradientBoostingClassifier(max_iter=2, max_depth=1), 2 * 3 * 3),
        (SVC(), None),
    ],
)
def test_parameters_are_counted_where_they_can_be(classifier, count):
    assert CandidateModel(classifier).fit(X, Y).diagnostics()["parameters"] == count
