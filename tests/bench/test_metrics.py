import numpy as np
import pytest
from sklearn import metrics as sk

from leafboard.score import metrics
from leafboard.score.outcome import Predictions
from leafboard.score.sums import class_values, sums_by, values

# Benmouna et al. 2023: each confusion matrix, and its printed per-class table in percent.
PRINTED = ("recall", "accuracy", "specificity", "fp_rate", "precision", "f_score")
TABLES_2023 = {
    "cnn": (
        [[295, 2, 34, 3], [4, 357, 4, 0], [13, 6, 390, 0], [3, 0, 0, 353]],
        [
            [88.32, 95.96, 98.23, 1.76, 93.65, 90.9],
            [97.8, 98.9, 99.27, 0.72, 97.8, 97.8],
            [95.35, 96.1, 96.39, 3.6, 91.12, 93.18],
            [99.15, 99.59, 99.72, 0.27, 99.15, 99.15],
        ],
    ),
    "attention": (
        [[313, 1, 14, 1], [2, 364, 6, 0], [8, 6, 402, 0], [1, 0, 0, 346]],
        [
            [95.13, 98.15, 99.03, 0.96, 96.6, 95.86],
            [97.84, 98.97, 99.35, 0.64, 98.11, 97.98],
            [96.63, 97.67, 98.09, 1.9, 95.26, 95.94],
            [99.71, 99.86, 99.91, 0.089, 99.71, 99.71],
        ],
    ),
}


def class_rates(confusion):
    true, predicted = np.indices(np.shape(confusion)).reshape(2, -1).repeat(np.ravel(confusion), 1)
    return class_values(sums_of(true, predicted, np.eye(len(confusion))[predicted]))


def sums_of(true, predicted, scores, folds=0):
    """By way of three parts, which must add up to the whole."""
    rows = np.arange(len(true))
    made = Predictions(scores.shape[1], rows, folds + 0 * rows, true, predicted, scores, True)
    return sums_by(made, rows % 3).sum(axis=0)


@pytest.mark.parametrize("model", TABLES_2023)
def test_the_2023_tables_follow_from_their_matrices(model):
    confusion, printed = TABLES_2023[model]
    rates = class_rates(confusion)
    np.testing.assert_allclose(100 * np.array([rates[n] for n in PRINTED]).T, printed, atol=0.0101)


@pytest.mark.filterwarnings("ignore:y_pred contains classes")
@pytest.mark.parametrize("seed", range(20))
def test_rates_equal_scikit_learns_even_with_absent_classes(seed):
    rng = np.random.default_rng(seed)
    true, predicted = rng.integers(4, size=(2, rng.integers(5, 40)))
    scores = rng.dirichlet(np.ones(4), len(true))
    ours = values(sums_of(true, predicted, scores))
    precision, recall, f_score, _ = sk.precision_recall_fscore_support(
        true, predicted, average="macro", zero_division=np.nan
    )
    tn, fp = sk.multilabel_confusion_matrix(true, predicted, labels=range(4))[:, 0].T
    expected = {
        "ccr": sk.accuracy_score(true, predicted),
        "recall": recall,
        "balanced_accuracy": sk.balanced_accuracy_score(true, predicted),
        "kappa": sk.cohen_kappa_score(true, predicted),
        "mcc": sk.matthews_corrcoef(true, predicted),
        "log_loss": sk.log_loss(true, scores, labels=range(4)),
        "auc": np.mean([sk.roc_auc_score(true == c, scores[:, c]) for c in set(true)]),
        "precision": precision,
        "f_score": f_score,
        "specificity": np.mean(tn / (tn + fp)),
        "fp_rate": np.mean(fp / (tn + fp)),
    }
    assert {name: ours[name] for name in expected} == pytest.approx(expected)


def test_a_class_that_is_never_predicted_has_no_precision():
    rates = class_rates([[5, 0], [3, 0]])
    assert np.isnan(rates["precision"][1])
    assert rates["recall"][1] == rates["f_score"][1] == 0


def test_auc_is_averaged_over_the_folds_that_hold_both_sides():
    rng = np.random.default_rng(0)
    folds = np.repeat([0, 1, 2], 30)
    true = np.where(folds == 2, rng.integers(2, size=90), rng.integers(3, size=90))
    scores = rng.integers(5, size=(90, 3)) + np.eye(3)[true] + 100 * folds[:, None]

    def mean_auc(c, over):
        return np.mean(
            [sk.roc_auc_score(true[folds == f] == c, scores[folds == f, c]) for f in over]
        )

    expected = [mean_auc(0, [0, 1, 2]), mean_auc(1, [0, 1, 2]), mean_auc(2, [0, 1])]
    np.testing.assert_allclose(class_values(sums_of(true, true, scores, folds))["auc"], expected)


def test_auc_is_pooled_where_no_fold_holds_both_sides():
    true = np.repeat([0, 1, 0, 1], 5)
    scores = np.random.default_rng(0).random((20, 3))
    auc = class_values(sums_of(true, true, scores, np.arange(20) // 5))["auc"]
    assert auc[1] == pytest.approx(sk.roc_auc_score(true, scores[:, 1]))
    assert np.isnan(auc[2])


def test_groups_vote_and_a_tie_is_worth_its_chance():
    true, predicted = np.array([[0, 0, 0, 1, 1, 2], [0, 0, 1, 1, 2, 0]])
    assert metrics.vote_accuracy(true, predicted, np.array([7, 7, 7, 3, 3, 5]), 3) == 0.5
