"""Tuning, from the plan to the report, the gate and a saved model."""

import html
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd

from command import leafboard
from leafboard import Result, compare, fit, load_model
from leafboard.core.study import Study
from leafboard.execute.training import perform, unpack
from leafboard.plan.planning import make_plan
from leafboard_classifiers import create

RUN = ("run", "leaves.csv", "--models", "lda,svm,sklearn.svm:SVC", "--folds", 2)


def test_the_leaderboard_and_the_report_say_what_was_tuned_and_the_gate_replays_it(leaves):
    shown = leafboard(*RUN, "--out", "out").stdout
    board = Result.read("out").leaderboard.set_index("candidate").sort_index()
    assert board["tuned"].tolist() == [False, True, True]
    assert board["preprocess"].tolist() == ["", "auto", "auto"]
    assert "whiten" in board["chosen"]["lda"]
    assert f"svm: tuned, mostly to {board['chosen']['svm']}" in shown
    assert "Not tuned, unlike the others: SVC." in shown
    assert pd.read_csv("out/diagnostics.csv")["diagnostics"].str.contains('"tuning"').sum() == 4
    page = html.unescape(Path("out/report.html").read_text("utf-8"))
    assert "-tune" not in page
    assert "--preprocess" not in page
    assert "four inner folds" in page
    assert leafboard("baseline", "out", "--out", "b.json", "--seeds", 3).exit_code == 0
    assert leafboard("check", "b.json").exit_code == 0


def test_no_tune_gives_the_plain_estimators_and_the_report_repeats_the_flag(leaves):
    assert "tuned" not in leafboard(*RUN, "--no-tune", "--out", "out").stdout
    assert " --no-tune" in Path("out/report.html").read_text("utf-8")
    plan = make_plan(Study.of(data=[leaves], models="papers", tune=False))
    for candidate in plan.candidates:
        plain = json.loads(json.dumps(create(candidate.name).get_params(deep=False)))
        assert (candidate.settings, list(candidate.steps)) == (plain, [])


def test_a_chain_that_ends_in_auto_leaves_the_rest_to_tuning(leaves):
    model = fit(leaves, model="lda", preprocess="range:400:590,auto")
    assert re.fullmatch("range:400:590,.*whiten.*", model._trained.about["preprocess"])


def test_a_given_chain_stays_and_auto_reaches_a_plug_in(leaves):
    chains = ["none", "auto"]
    board = compare(leaves, models="svm,sklearn.svm:SVC", preprocess=chains).leaderboard
    chosen = board.set_index("candidate")["chosen"]
    assert chosen["svm(raw)"].startswith("C=")
    assert (chosen["SVC(raw)"], "whiten" in chosen["SVC(auto)"]) == ("", True)


def test_no_choice_sees_the_test_fold(leaves):
    trial = make_plan(Study.of(data=[leaves], models=["rbf-svm"])).trials[0]
    X, y, test = trial.samples.X.copy(), trial.samples.y.copy(), trial.fold.test
    X[test[1:]], y[test] = np.random.default_rng(0).random((len(test) - 1, 32)), 0
    one, other = (
        perform(unpack(trial.task), trial.task, samples)
        for samples in (trial.samples, trial.samples._replace(X=X, y=y))
    )
    assert one.diagnostics == other.diagnostics
    np.testing.assert_allclose(one.scores[0], other.scores[0])


def test_a_tuned_model_is_saved_with_what_it_chose(leaves):
    model = fit(leaves, model="pls-da")
    assert model.save("m") == []
    assert load_model("m").predict(leaves).equals(model.predict(leaves))


def test_both_kinds_share_a_leaderboard_and_what_cannot_be_tuned_appears_once(leaves):
    plan = make_plan(Study.of(data=[leaves], models="lda,auto", tune=[False, True]))
    names = [candidate.name for candidate in plan.candidates]
    assert names == ["lda(untuned)", "lda(tuned)", "auto"]
