import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import PredefinedSplit, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

import leafboard
import plug_ins
from simulated import spectra, table

X, Y, GROUPS = spectra(effect=0.8)
QUICK = {"cnn1": {"epochs": 2}, "ann-ica": {"evaluations": 2, "epochs": 10}}


def test_scores_equal_a_plain_scikit_learn_loop():
    # Class 10 sorts before class 2 as text, and fold 0 lacks it.
    y = np.array([2, 10, 33])[np.unique(Y, return_inverse=True)[1]]
    split = np.where(y == 10, 1 + np.arange(len(y)) % 2, np.arange(len(y)) % 3)
    models = ["lda", plug_ins.Reversed(), plug_ins.Wrapped()]
    result = leafboard.compare(
        X, np.char.add("d", y.astype(str)), split=split, models=models, tune=False
    )
    board = result.leaderboard.set_index("candidate")

    lda, cv = LinearDiscriminantAnalysis(), PredefinedSplit(split)
    scores = cross_val_predict(lda, X, y, cv=cv, method="predict_proba")
    auc = [
        np.mean([roc_auc_score(y[split == f] == label, column[split == f]) for f in folds])
        for label, column, folds in zip(
            [2, 10, 33], scores.T, ([0, 1, 2], [1, 2], [0, 1, 2]), strict=True
        )
    ]
    assert board["ccr"].tolist() == [np.mean(cross_val_predict(lda, X, y, cv=cv) == y)] * 3
    assert board["rank"].tolist() == [1, 1, 1]
    assert board.loc[["lda", "Reversed"], "auc"].tolist() == pytest.approx([np.mean(auc)] * 2)
    assert np.isnan(board.loc["Wrapped", "auc"])
    stored = result.predictions.query("candidate == 'Reversed'").sort_values("sample")
    np.testing.assert_allclose(stored[["score_d2", "score_d10", "score_d33"]], scores)


def test_neither_jobs_nor_the_order_of_models_changes_a_prediction():
    models = ["cnn1", "ann-ica", "pls-da", ExtraTreesClassifier(5)]
    one, two = (
        leafboard.compare(
            X, Y, groups=GROUPS, models=order, settings=QUICK, folds=2, jobs=jobs, cache=False
        ).predictions.sort_values(["candidate", "sample"], ignore_index=True)
        for order, jobs in ((models, 1), (models[::-1], 2))
    )
    assert len(one) == 4 * len(X)
    pd.testing.assert_frame_equal(one, two, check_exact=True)


def test_labels_that_belong_to_groups_alone_score_chance_by_group():
    rng = np.random.default_rng(0)
    groups = np.arange(600) // 4
    twins = rng.normal(size=(150, 8))[groups] + rng.normal(0, 0.01, (600, 8))
    y = rng.permutation(np.arange(150) % 2)[groups]
    by_group, by_row = (
        leafboard.compare(twins, y, groups=g, models=KNeighborsClassifier(1)).leaderboard["ccr"][0]
        for g in (groups, "none")
    )
    assert by_group < 0.62
    assert by_row > 0.95


def test_several_datasets_repeats_and_namesakes():
    features = table()[["label"]].assign(height=X[:, 4], width=X[:, 16], mass=X[:, 27])
    result = leafboard.compare(
        [table(), features],
        models=[SVC(C=1), SVC(C=9), "lda", "lda", "cnn1"],
        settings={"all": {"epochs": 1}},
        protocol="holdout",
        repeats=2,
    )
    first, second = (board for _, board in result.leaderboard.groupby("dataset", sort=False))
    assert set(first["candidate"]) == {"SVC(C=1)", "SVC(C=9)", "lda", "cnn1"}
    assert set(first["status"]) == {"ok"}
    assert second.iloc[-1][["candidate", "status"]].tolist() == ["cnn1", "skipped"]
    assert result.ok
    mine = f"candidate == 'lda' and dataset == '{first['dataset'].iloc[0]}'"
    tested = result.predictions.query(mine)
    assert result.confusion.query(mine)["count"].sum() == len(tested) == 144
    assert result.per_class.query(mine)["support"].sum() == tested["sample"].nunique() < 144


def test_the_result_shows_itself_and_users_text_stays_text():
    result = leafboard.compare(X, Y, models={"<b>[red]x": "lda"})
    assert "&lt;b&gt;[red]x" in result._repr_html_()
    assert "<b>[red]x" in repr(result)


def test_a_script_needs_no_main_guard(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import leafboard\n"
        "from sklearn.naive_bayes import GaussianNB\n"
        "class Mine(GaussianNB): pass\n"
        "result = leafboard.compare('indian-pines', models=[Mine()], folds=2)\n"
        "print(result.leaderboard['status'][0])\n"
    )
    assert subprocess.check_output([sys.executable, script], text=True, cwd=tmp_path) == "ok\n"
    assert list(tmp_path.iterdir()) == [script]


@pytest.mark.parametrize("y", [Y == "rust", np.unique(Y, return_inverse=True)[1]])
def test_settings_that_name_labels_and_words_that_clash_with_ours(y):
    weighted = SVC(class_weight=dict.fromkeys(np.unique(y), np.float64(2)))
    models = [weighted, plug_ins.OwnWords()]
    result = leafboard.compare(
        X, y, groups=GROUPS, models=models, folds=2, train_size=np.array([0.3, 0.6])
    )
    assert result.ok
    board = result.leaderboard
    assert (
        board["note"].str.contains("smaller than its train_size").equals(board["train_size"] == 0.6)
    )


def test_a_list_of_steps_that_could_be_one_chain_or_two_is_refused():
    with pytest.raises(leafboard.StudyError, match='write "snv,d1"'):
        leafboard.fit(X, Y, model="lda", preprocess=["snv", "d1"])
    with pytest.raises(leafboard.StudyError, match="one chain or two"):
        leafboard.compare(X, Y, models="lda", preprocess=["snv", plug_ins.Spy()])
