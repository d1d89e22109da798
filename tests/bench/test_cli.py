import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import simulated
from command import PLUG_INS, leafboard
from leafboard import Result
from leafboard.cli.parsing import parse_settings

COLUMNS = {
    "leaderboard": "dataset rank candidate model family preprocess settings status "
    "ccr ccr_low ccr_high "
    "recall specificity fp_rate precision f_score auc fit_s compile_s predict_s parameters note",
    "per_class": "class support recall accuracy specificity fp_rate precision f_score auc",
    "folds": "repeat fold ccr auc fit_s compile_s predict_s peak_mb",
    "confusion": "true predicted count",
    "predictions": "sample group repeat fold true predicted score_healthy score_rust score_wilt",
}


def test_run_writes_the_contracts_files(leaves):
    done = leafboard("run", leaves, "--models", "lda,svm", "--set", "svm.C=0.01")
    assert done.exit_code == 0
    (out,) = Path("leafboard-results").iterdir()
    for name, columns in COLUMNS.items():
        assert set(columns.split()) <= set(pd.read_csv(out / f"{name}.csv"))
    board = pd.read_csv(out / "leaderboard.csv", index_col="candidate")
    assert json.loads(board.loc["svm", "settings"])["C"] == 0.01
    assert board["compile_s"].isna().all()
    assert f"{100 * board.loc['lda', 'ccr']:.1f}" in done.stdout
    manifest = json.loads((out / "run.json").read_text())
    assert manifest["datasets"][0]["protocol"] == "kfold"
    assert {"format_version", "study", "versions", "machine"} <= set(manifest)
    drawn = {path.name for path in out.glob("figures/*")}
    assert {"leaves-leaderboard.png", "leaves-confusion.png", "leaves-roc.pdf"} <= drawn
    assert (out / "report.html").exists()
    assert Result.read(out).leaderboard["ccr"].tolist() == pytest.approx(board["ccr"].tolist())


def test_users_text_stays_text(leaves):
    names = {"healthy": "=1+1", "rust": "-N $\\frac$", "wilt": "-1"}
    simulated.table().replace({"label": names}).to_csv(leaves, index=False)
    assert leafboard("run", leaves, "--models", "lda", "--out", "out").exit_code == 0
    assert set(pd.read_csv("out/per_class.csv", dtype=str)["class"]) == {
        "'=1+1",
        "'-N $\\frac$",
        "-1",
    }


def test_escape_sequences_in_names_never_reach_the_terminal(leaves):
    table = simulated.table().replace({"label": {"rust": "\x1b]0;owned\x07\x9b2Jrust"}})
    table.assign(**{"\x1b[2Jsite": "north"}).to_csv(leaves, index=False)
    for command in (
        ("inspect",),
        ("run", "--models", "lda", "--no-report"),
        ("run", "--classes", "x"),
    ):
        shown = leafboard(*command, leaves).output
        assert "2Jrust" in shown
        assert not {"\x1b", "\x07", "\x9b"} & set(shown)


def test_it_says_which_models_a_setting_for_all_reached(leaves):
    balanced = ("--set", "all.class_weight=balanced", "--folds", 2, "--no-report")
    done = leafboard("run", leaves, "--models", "lda,knn,sklearn.svm:SVC", *balanced)
    said = " ".join(done.stderr.split())
    assert "changed only SVC. These have no such setting: lda and knn." in said


def test_out_keeps_other_files_and_other_studies(leaves):
    run = ("run", leaves, "--no-report", "--folds", 2, "--out")
    Path("mine").mkdir()
    Path("mine/leaderboard.csv").write_text("precious")
    assert leafboard(*run, "mine", "--models", "lda").exit_code == 2
    assert Path("mine/leaderboard.csv").read_text() == "precious"

    assert leafboard(*run, ".", "--models", "lda").exit_code == 0
    before = Path("leaderboard.csv").read_text()
    assert "another study" in leafboard(*run, ".", "--models", "lda", "--seed", 1).stderr
    assert leafboard(*run, ".", "--models", "lda", "--merge", "ill=rust,wilt").exit_code == 2
    assert Path("leaderboard.csv").read_text() == before
    assert leafboard(*run, ".", "--models", "svm,lda").exit_code == 0


def test_plug_ins_of_one_name_in_two_files_are_two_studies(leaves):
    for file in ("v1.py", "v2.py"):
        Path(file).write_text("from sklearn.svm import SVC as M")
        leafboard("run", leaves, "--models", f"{file}:M", "--folds", 2, "--no-report")
    assert len(list(Path("leafboard-results").iterdir())) == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--label", "lable"], 'Did you mean "label"'),
        (["--label", "400"], "400"),
        (["--label", "nitrogen"], "continuous"),
        (["--label", "site"], "only one class"),
        (["--label", "odd"], 'only one group of "rare"'),
        (["--models", "cnn5"], 'no model "cnn5". Did you mean "cnn'),
        (["--classes", "rust,wlit"], 'Did you mean "wilt"'),
        (["--set", "cnn1.epochs"], "not MODEL.PARAM=VALUE"),
        (["--set", "cnn1.epochs=many"], "'epochs' parameter"),
        (["--set", "cnn3.epochs=1"], '"cnn3" is not in this run'),
        (["--set", "all.epoch=1"], 'none of those models has "epoch"'),
        (["--models", f"{PLUG_INS}:Forgetful"], "depth"),
        (["--protocol", "loo"], "'given', 'kfold', 'holdout' or 'fixed-test'"),
        (["--folds", 1], "folds cannot be 1"),
        (["--jobs", 0], "jobs cannot be 0"),
        (["--out", "leaves.csv"], "is a file"),
        (["--out", "leaves.csv/inside"], "Not a directory"),
        (["absent.csv"], "absent.csv"),
    ],
)
def test_bad_input_gets_a_short_message_and_exit_code_2(leaves, arguments, message):
    table = simulated.table()
    extras = {"nitrogen": 7 * table["400"], "site": "north", "odd": ["rare"] + ["common"] * 239}
    pd.concat([pd.DataFrame(extras), table], axis=1).to_csv(leaves, index=False)
    done = leafboard("run", leaves, *arguments)
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr
    assert len(done.stderr.splitlines()) <= 2
    assert not Path("leafboard-results").exists()


def test_settings_are_typed():
    typed = [
        "a.x=1e-3",
        "a.y=False",
        "a.z=none",
        "b.py:B.x=(2,4)",
        "c.x=rbf",
        "c.y=a=b.c",
        "d.x=[none, bands,2]",
    ]
    assert parse_settings(typed) == {
        "a": {"x": 0.001, "y": False, "z": None},
        "b.py:B": {"x": (2, 4)},
        "c": {"x": "rbf", "y": "a=b.c"},
        "d": {"x": [None, "bands", 2]},
    }


def test_inspect(leaves):
    facts = json.loads(leafboard("inspect", leaves, "--json").stdout)
    expected = {"samples": 240, "bands": 32, "axis_min": 400, "axis_max": 710, "groups": 60}
    assert facts.items() >= expected.items()
    assert facts["classes"] == {"healthy": 80, "rust": 80, "wilt": 80}
    assert facts["fingerprint"] in leafboard("inspect", leaves).stdout


def test_list():
    shown = leafboard("list").stdout
    assert all(word in shown for word in ("attention-cnn", "papers", "holdout", "CC BY 3.0"))


def test_help_imports_nothing_heavy():
    script = "import sys, leafboard.cli; print({'numpy', 'pydantic', 'rich'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"
