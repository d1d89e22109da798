"""Photographs through the harness."""

import json
import shutil

import numpy as np
import pytest
from PIL import Image
from sklearn.metrics import top_k_accuracy_score

import simulated
from command import leafboard
from leafboard import StudyError, compare
from leafboard.audit.precautions import Copies
from leafboard.core.study import Study
from leafboard.core.study_file import resolve
from leafboard.gate.baseline import Baseline
from leafboard.gate.replay import candidate_of
from leafboard.plan.planning import make_plan
from leafboard.score.metrics import top3_accuracy
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_classifiers.photographs.pnd_net import ABLATIONS
from leafboard_datasets import load

SMALL = "mobilenet-v2:96"


@pytest.fixture
def photos(tmp_path):
    return simulated.photographs(tmp_path / "leaves")


def test_families_meet_on_one_leaderboard_and_each_map_is_made_once(photos, cache, tmp_path):
    shutil.copy(Backbone().weights_file(), weights := tmp_path / "local.safetensors")
    same = {"backbone": SMALL, "protocol": "holdout", "jobs": 1, "report": False}
    settings = {"gcn": {"width": 32, "learning_rate": 0.003}}
    board = compare(photos, models="svm,gcn,cnn1", settings=settings, **same).leaderboard
    board = board.set_index("candidate")
    assert (board.loc[["svm", "gcn"], "ccr"] > 0.8).all()
    assert board.loc["cnn1", "note"] == "needs spectra, and these are photographs"
    assert (board["backbone"] == SMALL).all()

    made = {file: file.stat().st_mtime_ns for file in cache.glob("maps/*/*")}
    assert len(made) == 18
    assert compare(photos, models="lda", weights=weights, out=tmp_path / "run", **same).ok
    assert made == {file: file.stat().st_mtime_ns for file in cache.glob("maps/*/*")}

    file = tmp_path / "baseline.json"
    assert leafboard("baseline", tmp_path / "run", "--out", file, "--jobs", 1).exit_code == 0
    held = candidate_of("lda", Baseline.read(file))
    assert held.backbone == Backbone("mobilenet-v2", 96, str(weights))
    weights.unlink()
    assert leafboard("check", file).exit_code == 2
    assert "Deleted 18 feature maps" in leafboard("cache", "--clear").stdout


def test_the_ablation_study_holds_every_ablation(photos):
    plan = make_plan(resolve("paper-2024-ablation", {"data": [photos]})[0])
    assert [c.settings["ablation"] for c in plan.candidates] == [None, *ABLATIONS]
    assert len(plan.trials) == 35


def test_the_papers_study_fine_tunes_with_and_without_the_head(photos):
    plan = make_plan(resolve("paper-2024", {"data": [photos], "backbone": SMALL})[0])
    assert ({c.input for c in plan.candidates}, len(plan.trials)) == ({"images"}, 10)


def test_fine_tuning_asks_for_images_and_blends_are_skipped(photos):
    settings = {"gcn": {"fine_tune": [False, True]}}
    plan = make_plan(Study.of(data=[photos], models="gcn", settings=settings, augment=[0, 1]))
    assert [c.input for c in plan.candidates[::2]] == ["feature maps", "images"]
    assert len(plan.skipped) == 2


def test_what_does_not_go_together_is_refused(photos, leaves):
    for study, message in [
        ({"data": [photos, leaves]}, "a study of their own"),
        ({"data": [leaves], "backbone": "resnet50"}, "--backbone is for photographs"),
        ({"data": [photos], "backbone": "resnet50,xception", "weights": leaves}, "one backbone"),
    ]:
        with pytest.raises(StudyError, match=message):
            make_plan(Study.of(**study))
    done = leafboard("run", photos, "--weights", "gone.safetensors")
    assert (done.exit_code, "gone.safetensors" in done.stderr) == (2, True)


def test_a_fixed_test_set_is_never_trained_on_and_each_fold_is_left_out(leaves):
    data = make_plan(Study.of(data=[leaves], protocol="fixed-test")).datasets[0]
    test, groups = data.folds[0].test, data.dataset.groups
    assert all(np.array_equal(fold.test, test) for fold in data.folds)
    parts = [test, *(fold.validation for fold in data.folds)]
    assert sorted(np.concatenate(parts)) == list(range(240))
    assert sum(len(set(groups[part])) for part in parts) == 60
    folds = compare(leaves, models="lda", protocol="fixed-test", jobs=1).folds
    assert folds["train"].tolist() == [240 - len(test) - len(part) for part in parts[1:]]


def test_top3_is_scikit_learns_and_shares_ties():
    rng = np.random.default_rng(0)
    true, scores = rng.integers(6, size=200), rng.random((200, 6))
    assert top3_accuracy(true, scores) == top_k_accuracy_score(true, scores, k=3)
    assert top3_accuracy(true, np.ones((200, 6))) == 0.5
    assert np.isnan(top3_accuracy(true % 3, scores[:, :3]))


def test_copies_are_found_and_kept_together(photos):
    leaf = np.asarray(Image.open(photos / "rust/0.png"))
    shutil.copy(photos / "rust/0.png", photos / "rust/same.png")
    Image.fromarray(leaf[:, ::-1]).save(photos / "rust/flipped.jpg", quality=95)
    Image.fromarray(np.rot90(leaf)).save(photos / "wilt/turned.png")
    Image.fromarray(np.roll(np.asarray(Image.open(photos / "wilt/0.png")), 6, 0)).save(
        photos / "wilt/shifted.png"
    )
    audit = json.loads(leafboard("inspect", photos, "--json").stdout)["audit"]
    found = {
        kind: [s["files"] for s in audit[kind]] for kind in ("identical", "flipped", "near_copies")
    }
    assert found == {
        "identical": [["rust/0.png", "rust/same.png"]],
        "flipped": [["rust/0.png", "rust/flipped.jpg", "rust/same.png", "wilt/turned.png"]],
        "near_copies": [["wilt/0.png", "wilt/shifted.png"]],
    }
    copies = set(audit["flipped"][0]["samples"])
    for fold in make_plan(Study.of(data=[photos], models="lda", repeats=3)).datasets[0].folds:
        assert len(copies & set(fold.test)) in (0, 4)


def test_a_large_family_of_copies_is_one_unit(tmp_path):
    rng = np.random.default_rng(0)
    for number in range(6):
        leaf = simulated.picture("rust", rng)
        for k in range(16):
            turned = Image.fromarray(np.rot90(leaf[::-1] if k % 8 > 3 else leaf, k))
            turned.save(tmp_path / f"{number}-{k}.{'jpg' if k > 7 else 'png'}", quality=95)
    assert (
        Copies(load(tmp_path, labelled=False)).first.tolist()
        == np.repeat(range(0, 96, 16), 16).tolist()
    )


def test_the_audit_finds_the_bananas_copies_and_none_among_the_beans(shared):
    bananas, beans = (Copies(load(shared / "images" / n)) for n in ("banana_augmented", "beans"))
    assert len(set(bananas.identical)) == 900 - 9
    assert len(set(bananas.first)) < 900 - 30
    assert (len(set(beans.first)), len(beans.near)) == (1295, 0)
