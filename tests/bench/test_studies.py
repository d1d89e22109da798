import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import leafboard as api
from command import leafboard
from leafboard.core.study_file import BUILT_IN_STUDIES, resolve
from leafboard.execute.training import perform, unpack
from leafboard.plan.planning import make_plan
from leafboard_classifiers.networks import training
from plug_ins import Spy
from simulated import spectra


def plan_of(study=None, **given):
    return make_plan(resolve(study, given)[0])


def test_no_test_or_validation_row_reaches_a_fitted_step_or_a_blend(monkeypatch):
    # Each row is a one-hot of its number, so a blend shows what it was made from.
    _, y, groups = spectra(rows=180)
    trained, train = [], training.train
    monkeypatch.setattr(training, "train", lambda p, *a: trained.extend(a[:2]) or train(p, *a))
    study = {
        "models": "cnn1",
        "settings": {"cnn1": {"epochs": 1, "scale": False, "patience": 1}},
        "validation": 0.2,
    }
    (trial,) = plan_of(
        data=np.eye(180),
        label=y,
        group=groups,
        preprocess=Spy(),
        augment=3,
        protocol="holdout",
        **study,
    ).trials
    assert perform(unpack(trial.task), trial.task, trial.samples).status == "ok"

    rows, held = trained
    fitted, blended, validated = (set(np.nonzero(X)[1]) for X in (Spy.fitted_on, rows.X, held.X))
    assert fitted == blended
    assert len(rows.X) == 4 * len(fitted)
    assert len(held.X) == len(validated) >= 0.2 * (180 - len(trial.fold.test))
    sides = [set(groups[list(part)]) for part in (fitted, validated, trial.fold.test)]
    assert sum(map(len, sides)) == len(set(groups)) == len(set.union(*sides))


def test_chains_are_compared_on_the_same_folds(leaves):
    chains = ("--preprocess", "none", "--preprocess", "range:400:450")
    assert (
        leafboard(
            "run", leaves, "--models", "lda", *chains, "--no-report", "--out", "out"
        ).exit_code
        == 0
    )
    board = pd.read_csv("out/leaderboard.csv", keep_default_na=False)
    assert board["candidate"].tolist() == ["lda(raw)", "lda(range:400:450)"]
    assert board[["preprocess", "parameters"]].to_numpy().tolist() == [
        ["", 99],
        ["range:400:450", 21],
    ]
    assert (pd.read_csv("out/predictions.csv").groupby("sample")["fold"].nunique() == 1).all()


def test_training_sizes_are_shares_of_the_whole_with_the_test_set_fixed():
    X, y, groups = spectra(rows=600, effect=0.6)
    sizes = [0.1, 0.3, 0.7]
    result = api.compare(
        X, y, groups=groups, models="lda", protocol="holdout", train_size=sizes, tune=False
    )
    assert result.folds["train"].tolist() == [60, 180, 420]
    assert result.predictions.groupby("candidate")["sample"].apply(tuple).nunique() == 1
    assert result.leaderboard["train_size"].tolist() == sizes[::-1]


def test_merging_trains_nothing(leaves):
    study = ("run", leaves, "--models", "lda,svm", "--no-report", "--out")
    leafboard(*study, "apart")
    assert (
        "10 came from the cache" in leafboard(*study, "merged", "--merge", "ill=rust,wilt").stderr
    )
    apart, merged = (api.Result.read(out).predictions for out in ("apart", "merged"))
    for column in ("true", "predicted"):
        assert merged[column].tolist() == apart[column].replace(["rust", "wilt"], "ill").tolist()
    members, lda = apart[["score_rust", "score_wilt"]], apart["candidate"] == "lda"
    np.testing.assert_allclose(
        merged["score_ill"], members.sum(axis=1).where(lda, members.max(axis=1))
    )


def test_a_study_file_makes_a_grid_with_paths_from_its_folder_and_can_be_gated(leaves):
    Path("plans").mkdir()
    Path("plans/study.toml").write_text(
        'data = "../leaves.csv"\nmodels = ["svm", "gcn"]\npreprocess = ["none", "snv"]\n'
        'augment = 1\nfolds = 2\nout = "out"\nreport = false\nmerge.ill = ["rust", "wilt"]\n'
        '[settings.svm]\nC = [0.01, 1]\n[settings.gcn]\nlevels = [2, 4]\npatience = "none"\n',
        encoding="utf-8-sig",
    )
    gcn = plan_of("plans/study.toml").candidates[-1]
    assert (gcn.name, gcn.settings["levels"], gcn.settings["patience"]) == (
        "gcn(snv)",
        [2, 4],
        None,
    )
    done = leafboard("run", "plans/study.toml", "--models", "svm")
    assert "8 trials of 4 candidates" in done.stderr
    assert "svm(snv, C=0.01)" in set(pd.read_csv("plans/out/leaderboard.csv")["candidate"])
    assert leafboard("baseline", "plans/out", "--out", "held.json", "--seeds", 3).exit_code == 0
    assert json.loads(Path("held.json").read_text())["figures"][2]["recall_of"] == "ill"
    assert leafboard("check", "held.json", "--tolerance", 5).exit_code == 0


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('modles = ["lda"]', 'study.toml: There is no setting "modles". Did you mean "models"'),
        ("models = [lda]", "study.toml is not TOML in UTF-8: Invalid value (at line 1"),
        ("models = [1]", "names in quotes"),
        ('repeats = "many"', "study.toml: repeats cannot be 'many'"),
        ("settings.lda = 3", "settings.lda cannot be 3"),
        ("settings.svm.C = []", "is empty"),
        ("settings.cnn9.epochs = 1", '"cnn9" is not in this run'),
        ("train_size = [30, 50]", "train_size cannot be 30"),
        ("train_size = 0.99", "leave only 0.80"),
        ('preprocess = "snv,absorbance"', "does not suit leaves: absorbance needs reflectance"),
        ('preprocess = "range:1:2"', "holds no band of an axis from 400 to 710"),
        ('merge.ill = ["rust", "wlit"]', 'Did you mean "wilt"'),
        ('merge.all = ["rust", "wilt", "healthy"]', "only one class"),
        (f"settings.svm.C = {list(range(1, 600))}", "the limit is 500"),
    ],
    ids=lambda text: text[:20],
)
def test_a_bad_study_is_refused_with_its_cause(leaves, text, message):
    Path("study.toml").write_text(text)
    done = leafboard("run", "study.toml", leaves)
    assert (done.exit_code, message in done.stderr) == (2, True)


def test_flags_keep_the_files_settings_that_still_apply(leaves):
    Path("s.toml").write_text(
        'models = "svm,cnn1"\nfolds = 3\nsettings.svm.C = 0.5\nsettings.all.epochs = 3'
    )
    plan = plan_of("s.toml", data=leaves, models="lda,svm", protocol="kfold")
    assert (len(plan.trials), plan.candidates[1].settings["C"]) == (6, 0.5)


TRIALS = {"2022": 9, "2023": 6, "2023-attention": 18, "2023-batch-size": 12}
TRIALS |= {"2023-learning-rate": 9, "2023-training-size": 18}


@pytest.mark.parametrize("name", [name for name in BUILT_IN_STUDIES if "2024" not in name])
def test_built_in_studies_plan_the_papers_trials_and_flags_win(name):
    plan = plan_of(name, data="tomato-sim", settings={"all": {"epochs": 2, "patience": 1}})
    assert len(plan.trials) == TRIALS[name.removeprefix("paper-")]
    assert {c.training["preprocess"] for c in plan.candidates} == {"paper"}
    assert {
        (c.settings.get("epochs", 2), c.settings.get("patience", 1)) for c in plan.candidates
    } == {(2, 1)}


def test_a_built_in_study_runs_by_name_on_simulated_data_and_says_so(leaves):
    done = leafboard("run", "paper-2022", "tomato-sim", "--models", "lda,pls-da", "--out", "out")
    assert "tomato-sim (simulated)" in done.stdout
    assert set(pd.read_csv("out/folds.csv")["dataset"]) == {"tomato-sim (simulated)"}
    assert "components" in json.loads(pd.read_csv("out/diagnostics.csv")["diagnostics"][0])


def test_a_cube_runs_from_flags_and_from_a_study_file_and_can_be_gated(leaves):
    Path("scans").mkdir()
    mask = np.tile(np.repeat([1, 0, 2, 0], 2), (8, 2))
    np.save("scans/labels.npy", mask)
    np.save("scans/cube.npy", mask[..., None] + np.random.default_rng(0).random((8, 16, 5)))
    flags = ("scans/cube.npy", "--mask", "scans/labels.npy", "--patch", 2)
    facts = json.loads(leafboard("inspect", *flags, "--json").stdout)
    assert (facts["samples"], facts["groups"]) == (16, 4)
    Path("scans/study.toml").write_text('data = "cube.npy"\nmask = "labels.npy"\npatch = 2')
    for arguments in (flags, ["scans/study.toml"]):
        assert leafboard("run", *arguments, "--models", "lda", "--out", "out").exit_code == 0
    assert leafboard("baseline", "out", "--out", "ci/held.json").exit_code == 0
    assert json.loads(Path("ci/held.json").read_text())["study"]["mask"] == "../scans/labels.npy"
    assert leafboard("check", "ci/held.json").exit_code == 0
