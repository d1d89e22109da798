from pathlib import Path

import numpy as np
import pytest
from sklearn.dummy import DummyClassifier

import leafboard
import plug_ins
from calibration.verdicts import false_claims
from command import leafboard as command
from simulated import spectra


def test_it_names_the_leader_the_ties_and_the_cheapest():
    X, y, groups = spectra(effect=1.0)
    result = leafboard.compare(X, y, groups=groups, models=["lda", "pls-da", DummyClassifier()])
    board = result.leaderboard
    leader, second, dummy = (row for _, row in board.iterrows())
    assert board["tied_with_best"].tolist() == [True, True, False]
    assert dummy["difference_low"] < dummy["difference"] == dummy["ccr"] - leader["ccr"]
    assert dummy["difference"] < dummy["difference_high"] < 0 < second["difference_high"]
    assert dummy["ccr"] < leader["corrected"] <= leader["ccr"] < leader["group_ccr"]
    assert leader["majority_ccr"] == 1 / 3
    assert len(result.pairs) == 3
    assert result.verdict.startswith(f"{leader['candidate']} leads")
    assert f"{second['candidate']} cannot be told from {leader['candidate']}" in result.verdict
    assert (
        f"cheapest of these is {board['candidate'][board['fit_s'][:2].idxmin()]}" in result.verdict
    )


def test_it_says_when_nothing_beats_the_majority_class():
    X, y, _ = spectra(effect=0)
    result = leafboard.compare(X, np.where(y == "rust", y, "other"), models=["lda", "svm"])
    assert "beats the majority-class rate of 66.7%" in result.verdict
    assert "No model" in result.verdict
    assert result.leaderboard["group_ccr"].isna().all()


def test_it_says_when_there_are_too_few_groups():
    X, y, groups = spectra(classes=2, per_group=60)
    result = leafboard.compare(X, y, groups=groups, models=["lda", DummyClassifier()])
    assert "too few groups to tell" in result.verdict
    assert result.leaderboard["p_value"].isna().all()


def test_any_metric_can_rank_and_the_terminal_ends_with_the_verdict(leaves):
    models = "svm,lda,sklearn.dummy:DummyClassifier"
    done = command(
        "run", leaves, leaves, "--models", models, "--rank-by", "log_loss", "--out", "out"
    )
    result = leafboard.Result.read("out")
    assert result.leaderboard["candidate"][:3].tolist() == ["lda", "DummyClassifier", "svm"]
    assert result.leaderboard["note"][2] == "has no log_loss to rank by"
    assert result.summary["note"].iloc[-1] == "not ranked on every dataset"
    assert "lda leads: Log-loss 0." in done.stdout
    assert "too few datasets" in done.stdout.splitlines()[-1]
    assert "too few datasets" in (leaves.parent / "out/summary.csv").read_text()


def test_each_class_has_its_own_recall_on_screen_and_means_are_called_macro(tmp_path):
    data = Path(__file__).with_name("leaks") / "rare_disease.csv"
    shown = command("run", data, "--models", "knn,lda", "--no-report", "--out", tmp_path).stdout
    result = leafboard.Result.read(tmp_path)
    own = result.per_class.query("candidate == 'lda' and `class` == 'infected'")["recall"].item()
    assert own < result.leaderboard.query("candidate == 'lda'")["recall"].item() - 0.1
    assert all(text in shown for text in ("infected", f"{100 * own:.1f}", "acro"))


def test_a_model_that_never_predicts_a_class_is_not_recommended():
    X, y, _ = spectra(rows=300, per_group=1, effect=3)
    kept = (y != "wilt") | (np.arange(300) < 9)
    models = {"slow": plug_ins.Slow(), "blind": plug_ins.NeverWilt()}
    verdict = leafboard.compare(X[kept], y[kept], models=models).verdict
    assert "blind cannot be told from slow" in verdict
    assert "predicts every class is slow" in verdict


@pytest.mark.parametrize("groups", [4, 6, 12, 40])
@pytest.mark.parametrize("metric", ["ccr", "auc"])
def test_with_no_signal_it_seldom_claims_to_beat_chance(groups, metric):
    assert false_claims(groups, runs=100, metric=metric) <= 0.07
