import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import leafboard as api
import simulated
from command import leafboard
from leafboard.gate import tolerance
from leafboard.gate.baseline import Baseline
from leafboard.plan import folds

MODEL = """
import numpy as np
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

class Mine(LinearDiscriminantAnalysis):
    def predict(self, X):
        return super().predict(X)
"""
FOREST = "sklearn.ensemble:ExtraTreesClassifier"


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    project = tmp_path_factory.mktemp("project")
    simulated.table(effect=1.5).replace("rust", "<rust|*>").to_csv(
        project / "leaves.csv", index=False
    )
    (project / "mine.py").write_text(MODEL)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(project)
        patch.setenv("LEAFBOARD_CACHE", str(tmp_path_factory.mktemp("cache")))
        models = ("--models", f"mine.py:Mine,{FOREST}", "--set", "all.n_estimators=10")
        leafboard("run", "leaves.csv", *models, "--folds", 3, "--no-report", "--out", "out")
        patch.chdir(project / "out")
        done = leafboard("baseline", ".", "--out", "../ci/baseline.json")
    assert done.exit_code == 0
    assert "Detects" in done.stdout
    return project


@pytest.fixture
def file(recorded, tmp_path, monkeypatch):
    """The baseline, in a copy of its project, from outside it."""
    shutil.copytree(recorded, tmp_path / "moved", ignore=shutil.ignore_patterns("out"))
    monkeypatch.chdir(tmp_path)
    return Path("moved/ci/baseline.json")


def edit_model(new_line):
    Path("moved/mine.py").write_text(MODEL.replace("return super().predict(X)", new_line))


def test_the_file_is_small_and_portable_and_knows_what_varies(file, recorded):
    text = file.read_text()
    content = json.loads(text)
    assert len(text) < 3200
    assert str(recorded) not in text
    assert content["datasets"]["leaves"]["source"] == "../leaves.csv"
    assert content["models"]["Mine"]["model"] == "../mine.py:Mine"
    fixed, random = (f for f in Baseline.read(file).scores if f.recall_of is None)
    assert fixed.spread == 0 < random.spread
    assert fixed.detects(10) <= 0.01 < random.tolerance


def test_it_passes_on_the_stored_folds_whatever_the_seed(file, monkeypatch):
    monkeypatch.setattr(folds, "stratified_group_split", None)
    done = leafboard("check", file, "--seed", 77)
    assert done.exit_code == 0
    assert "+0.0" in next(line for line in done.stdout.splitlines() if "Mine" in line)
    api.assert_accuracy_holds(file)


def test_a_drop_fails_everywhere_until_it_is_allowed_or_accepted(file):
    edit_model("return np.where(np.arange(len(X)) < 2, 'wilt', super().predict(X))")
    done = leafboard("check", file, "--junit", "r/junit.xml", "--markdown", "r/summary.md")
    assert done.exit_code == 1
    assert "Mine on leaves: CCR fell" in done.stdout
    suite = ElementTree.parse("r/junit.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert "CCR fell" in suite.find("testcase[@name='Mine']/failure").text
    assert "CCR fell" in Path("r/summary.md").read_text()
    with pytest.raises(AssertionError, match="CCR fell"):
        api.assert_accuracy_holds(file)
    assert leafboard("check", file, "--tolerance", 30).exit_code == 0
    assert leafboard("check", file, "--accept").exit_code == 0
    assert leafboard("check", file).exit_code == 0


def test_one_class_falling_fails_even_where_ccr_may_fall(file):
    content = json.loads(file.read_text())
    content["figures"][0]["tolerance"] = 1
    file.write_text(json.dumps(content))
    edit_model("return np.where((y := super().predict(X)) == '<rust|*>', 'wilt', y)")
    done = leafboard("check", file, "--markdown", "summary.md")
    assert done.exit_code == 1
    assert "Failed: 1 regression." in done.stdout
    assert r'recall of "\<rust\|\*\>" fell' in Path("summary.md").read_text()


@pytest.mark.parametrize(("metric", "said"), [("auc", "AUC fell"), ("log_loss", "Log-loss rose")])
def test_the_ranking_metric_is_held_too(leaves, metric, said):
    scores = "\n    def predict_proba(self, X):\n        return {}super().predict_proba(X){}\n"
    Path("mine.py").write_text(MODEL + scores.format("", ""))
    study = ("--models", "mine.py:Mine", "--rank-by", metric, "--folds", 2, "--no-report")
    leafboard("run", leaves, *study, "--out", "out")
    leafboard("baseline", "out", "--out", "held.json")
    assert leafboard("check", "held.json").exit_code == 0
    Path("mine.py").write_text(MODEL + scores.format("(1 - ", ") / 2"))
    done = leafboard("check", "held.json")
    assert (done.exit_code, said in done.stdout, "CCR fell" in done.stdout) == (1, True, False)


def test_a_model_that_fails_or_vanishes_fails(file):
    edit_model("raise KeyError('oops')")
    done = leafboard("check", file)
    assert (done.exit_code, "failed: KeyError" in done.stdout) == (1, True)
    before = file.read_text()
    assert leafboard("check", file, "--accept").exit_code == 2
    assert file.read_text() == before
    Path("moved/mine.py").unlink()
    done = leafboard("check", file)
    assert (done.exit_code, "Mine on leaves: vanished" in done.stdout) == (1, True)
    assert "Left out Mine" in leafboard("check", file, "--accept").stderr
    assert list(Baseline.read(file).models) == ["ExtraTreesClassifier"]


def test_a_baseline_never_mixes_an_old_run_with_new_code(file):
    leafboard(
        "run", "moved/leaves.csv", "--models", "moved/mine.py:Mine", "--no-report", "--out", "old"
    )
    edit_model("return np.full(len(X), 'wilt')")
    assert "but holds 33.3% now" in leafboard("baseline", "old", "--out", "new.json").stderr
    assert Baseline.read(Path("new.json")).scores[0].tolerance == 0.005


def test_changed_data_is_not_a_pass(file):
    simulated.table(rows=120, effect=9).to_csv("moved/leaves.csv", index=False)
    done = leafboard("check", file, "--junit", "junit.xml")
    assert (done.exit_code, "The data has changed" in done.stderr) == (2, True)
    assert ElementTree.parse("junit.xml").find("testsuite").get("errors") == "1"
    assert leafboard("check", file, "--accept").exit_code == 0
    assert Baseline.read(file).scores[0].tests == 120


@pytest.mark.parametrize(
    "content", [" ", "[]", "a,b", '{"format_version": 1}', '{"format_version": 9}']
)
def test_other_files_are_neither_read_nor_replaced(recorded, tmp_path, content):
    (other := tmp_path / "other").write_text(content)
    for arguments in (("check", other), ("baseline", recorded / "out", "--out", other)):
        done = leafboard(*arguments)
        assert (done.exit_code, len(done.stderr.splitlines())) == (2, 1)
    assert other.read_text() == content


def test_data_in_memory_cannot_be_held(tmp_path):
    api.compare(*simulated.spectra()[:2], models="lda", out=tmp_path, report=False)
    assert "in memory" in leafboard("baseline", tmp_path, "--out", tmp_path / "b.json").stderr


def test_tolerances_keep_their_promises_on_normal_seeds():
    rng, tests = np.random.default_rng(0), np.array([4000, 1000, 1000, 1000, 1000])
    alarms, caught, claims = [], [], []
    for _ in range(600):
        recalls = rng.normal(0.7, [0.02, 0.04, 0.06, 0.08], (3, 11, 4))
        models = np.concatenate([recalls.mean(axis=2, keepdims=True), recalls], axis=2)
        limits = np.array([tolerance.tolerances(runs[:10], tests, 3) for runs in models])
        drops = models[:, :10].mean(axis=1) - models[:, 10]
        alarms.append((drops > limits).any())
        claimed = tolerance.detectable(limits[0, 0], tolerance.spreads(models[0, :10])[0], 10, 4000)
        claims.append(claimed)
        caught.append(drops[0, 0] + claimed > limits[0, 0])
    assert np.mean(alarms) <= 0.02
    assert np.mean(caught) >= 0.97
    assert np.mean(claims) < 10 * 0.027  # CCR's true spread


def test_a_table_of_labels_moves_with_its_baseline(leaves, monkeypatch):
    frame = pd.read_csv(leaves).rename_axis("scan").reset_index()
    frame[["scan", "label"]].to_csv("labels.csv", index=False)
    frame.drop(columns="label").to_csv(leaves, index=False)
    leafboard(
        "run",
        leaves,
        "--label",
        "labels.csv",
        "--models",
        "lda",
        "--no-tune",
        "--no-report",
        "--out",
        "o",
    )
    leafboard("baseline", "o", "--out", "ci/b.json")
    monkeypatch.chdir("ci")
    assert leafboard("check", "b.json").exit_code == 0
