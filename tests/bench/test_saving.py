"""`fit`, and the file that it writes."""

import json
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import skops.io
from sklearn.calibration import CalibratedClassifierCV
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import ExtraTreesClassifier, VotingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import simulated
from command import PLUG_INS, leafboard
from leafboard import fit, load_model
from leafboard_classifiers import ModelError, create
from leafboard_classifiers.preprocessing.chain import parse_chain

X, Y, GROUPS = simulated.spectra(effect=1.0)
X_NEW = simulated.spectra(rows=60, effect=1.0, seed=1)[0]
PLUG_IN = """
from pathlib import Path
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

Path("imported").touch()

class Own(LinearDiscriminantAnalysis):
    pass

class Hoards(Own):
    def fit(self, X, y):
        Path(f"fitted-{len(X)}").touch()
        self.squash_ = lambda values: values
        return super().fit(X, y)
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", sys.path.copy())


def rewrite(path, members=(), **changes):
    """Change parts of a model's JSON, or whole members."""
    with ZipFile(path) as archive:
        content = {name: archive.read(name) for name in archive.namelist()}
    content["model.json"] = json.dumps(json.loads(content["model.json"]) | changes)
    with ZipFile(path, "w") as archive:
        for name, data in (content | dict(members)).items():
            archive.writestr(name, data)


def test_the_commands_give_what_scikit_learn_gives_on_all_the_rows():
    table = simulated.table(effect=1.0).rename(columns={"label": "state"})
    table.assign(split=["train", "test", ""] * 80).to_csv("old.csv", index=False)
    pd.DataFrame(X_NEW, columns=table.columns[2:]).to_csv("new.csv", index=False)
    done = leafboard(
        *("fit", "old.csv", "--label", "state", "--model", "lda", "--out", "models/m"),
        *("--set", "lda.solver=lsqr", "--set", "lda.shrinkage=0.5", "--preprocess", "bin:2"),
    )
    assert done.exit_code == 0
    assert leafboard("predict", "models/m", "new.csv", "--out", "p.csv").exit_code == 0
    old, new = (values.reshape(-1, 16, 2).mean(axis=2) for values in (X, X_NEW))
    expected = LinearDiscriminantAnalysis("lsqr", 0.5).fit(old, Y)
    written = pd.read_csv("p.csv")
    assert written["predicted"].tolist() == expected.predict(new).tolist()
    np.testing.assert_allclose(written.filter(like="score_"), expected.predict_proba(new))


def test_scores_follow_their_classes_in_natural_order_and_numbers_stay_numbers():
    days = np.array(["day10", "day2", "day1"])[np.unique(Y, return_inverse=True)[1]]
    table = fit(X, days, model="pls-da").predict(X_NEW)
    scores = table.filter(like="score_")
    assert scores.columns.tolist() == ["score_day1", "score_day2", "score_day10"]
    assert (scores.idxmax(axis=1) == "score_" + table["predicted"].astype(str)).all()
    fit(X, np.where(Y == "rust", 10, 9), model="svm", out="m")
    assert set(load_model("m").predict(X_NEW)["predicted"]) == {9, 10}


def test_the_seed_decides_the_blends():
    first, again, other = (
        fit(X, Y, model="svm", augment=1, seed=seed).predict(X_NEW) for seed in (1, 1, 2)
    )
    assert first.equals(again)
    assert not first.equals(other)


def test_scikit_learns_compound_estimators_need_no_trust():
    members = {
        "trees": CalibratedClassifierCV(ExtraTreesClassifier(2), cv=2),
        "near": GridSearchCV(KNeighborsClassifier(algorithm="kd_tree"), {"p": [2]}, cv=2),
        "ours": make_pipeline(*parse_chain("smooth"), create("svm")),
    }
    steps = ["snv", SelectKBest(k=20)]
    model = fit(X, Y, model=VotingClassifier(list(members.items())), preprocess=steps)
    assert model.save("m") == []
    assert load_model("m").predict(X_NEW).equals(model.predict(X_NEW))


def test_a_step_that_works_in_place_is_applied_once():
    in_place, copying = (
        fit(X, Y, model="lda", preprocess=StandardScaler(copy=copy)).predict(X_NEW)
        for copy in (False, True)
    )
    assert in_place.equals(copying)


def test_a_plug_in_is_imported_only_once_trusted_and_may_have_moved(leaves):
    Path("mine.py").write_text(PLUG_IN)
    done = leafboard("fit", leaves, "--model", "mine.py:Own", "--out", "m")
    assert "--trust mine.py:Own" in done.stderr
    Path("imported").unlink()
    Path("lib").mkdir()
    Path("mine.py").rename("lib/mine.py")
    predict = ("predict", "m", leaves, "--out", "p.csv")
    refused = leafboard(*predict)
    assert (refused.exit_code, Path("imported").exists()) == (2, False)
    assert "--trust mine.py:Own" in refused.stderr
    assert leafboard(*predict, "--trust", "lib/mine.py:Hoards").exit_code == 2
    assert leafboard(*predict, "--trust", "lib/mine.py:Own").exit_code == 0
    expected = LinearDiscriminantAnalysis().fit(X, Y).predict(X)
    assert pd.read_csv("p.csv")["predicted"].tolist() == expected.tolist()


def test_a_plug_in_whose_answers_have_changed_is_refused():
    Path("mine.py").write_text(PLUG_IN)
    fit(X, Y, model="mine.py:Own", out="m")
    changed = "def predict_proba(self, X): return super().predict_proba(X)[:, ::-1]"
    Path("mine.py").write_text(PLUG_IN.replace("pass", changed))
    with pytest.raises(ModelError, match=r"no longer gives the answers.*plug-in as it then was"):
        load_model("m", trust="mine.py:Own")


def test_a_file_cannot_widen_what_is_trusted(monkeypatch):
    Path("stranger.py").write_text(PLUG_IN)
    monkeypatch.syspath_prepend(Path.cwd())
    fit(X, Y, model="stranger:Own", out="m")
    assert load_model("m", trust=sys.modules.pop("stranger").Own) is not None
    sys.modules.pop("stranger")
    Path("imported").unlink()
    rewrite("m", plug_ins={})
    with pytest.raises(ModelError, match=r"Untrusted.*stranger.Own"):
        load_model("m")
    rewrite("m", classifier={"stranger:Own": {"settings": {}}})
    with pytest.raises(ModelError, match='has no "stranger:Own"'):
        load_model("m")
    rewrite("m", {"f": skops.io.dumps(FunctionTransformer(print))}, classifier={"skops": "f"})
    with pytest.raises(ModelError, match=r"Untrusted.*builtins.print"):
        load_model("m")
    assert not Path("imported").exists()


def test_what_cannot_be_saved_is_refused_before_the_training():
    Path("mine.py").write_text(PLUG_IN)
    with pytest.raises(ModelError, match="cannot be saved"):
        fit(X, Y, model="mine.py:Own", preprocess=FunctionTransformer(lambda values: values))
    with pytest.raises(ModelError, match="Hoards cannot be saved"):
        fit(X, Y, model="mine.py:Hoards", out="m")
    assert [path.name for path in Path().glob("fitted-*")] == ["fitted-36"]
    assert not Path("m").exists()


def test_damaged_newer_and_pickled_files_are_refused():
    fit(X, Y, model="svm", out="m")
    whole = Path("m").read_bytes()
    for content, message in [
        (whole[:-100], "not a model"),
        (whole[:300] + bytes([whole[300] ^ 1]) + whole[301:], "Bad CRC"),
    ]:
        Path("broken").write_bytes(content)
        with pytest.raises(ModelError, match=message):
            load_model("broken")
    np.save("objects.npy", np.array([{}]))
    rewrite("m", {"arrays/0.npy": Path("objects.npy").read_bytes()}, versions={"numpy": "0.1"})
    with pytest.raises(ModelError, match=r"allow_pickle=False.*install numpy 0.1"):
        load_model("m")
    rewrite("m", format_version=2)
    with pytest.raises(ModelError, match="newer leafboard"):
        load_model("m")


@pytest.mark.parametrize(
    ("flags", "code", "message"),
    [
        (["--model", "quick"], 2, "fit trains one model"),
        (["--model", "svm", "--set", "svm.C=[1,2]"], 2, "svm(C=1) and svm(C=2)"),
        (["--model", "svm", "--classes", "rust"], 2, "only one class"),
        (["--model", "svm", "--preprocess", "range:1:2"], 2, "holds no band"),
        (["--model", f"{PLUG_INS}:Raises"], 1, "Raises failed: RuntimeError: no [bold]luck"),
    ],
)
def test_a_fit_that_cannot_be_done_leaves_no_file(leaves, flags, code, message):
    done = leafboard("fit", leaves, "--out", "m", *flags)
    assert (done.exit_code, Path("m").exists()) == (code, False)
    assert message in done.stderr


def test_only_an_earlier_model_is_replaced(leaves):
    before = leaves.read_bytes()
    done = leafboard("fit", leaves, "--model", "svm", "--out", leaves)
    assert (done.exit_code, leaves.read_bytes()) == (2, before)
    assert "Training" not in done.stderr
    for name in ("svm", "pls-da"):
        fit(leaves, model=name, out="m")
    assert load_model("m").about["model"] == "pls-da"


def test_a_search_that_was_given_groups_is_saved_and_opened():
    search = GridSearchCV(create("pls-da"), {"max_components": [3, 5]})
    model = fit(X, Y, groups=GROUPS, model=search)
    assert model.save("m") == []
    assert load_model("m").predict(X_NEW).equals(model.predict(X_NEW))
