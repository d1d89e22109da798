import json

import numpy as np
import pytest

from command import leafboard
from leafboard import StudyError
from leafboard.audit import near
from leafboard.audit.leakage import shuffled_score
from leafboard.core.study import Study
from leafboard.plan.planning import make_plan
from leafboard_datasets import load
from simulated import spectra, table


def split_of(X, y, **study):
    return make_plan(Study.of(data=[X], label=y, models=["lda"], **study)).datasets[0]


@pytest.mark.parametrize("protocol", ["kfold", "holdout"])
@pytest.mark.parametrize("grouped", [False, True])
def test_identical_samples_stay_on_one_side_of_every_split(protocol, grouped):
    X, y, groups = spectra()
    X[120:150] = X[:30]
    data = split_of(X, y, group=groups if grouped else None, protocol=protocol, repeats=3)
    for fold in data.folds:
        tested = np.isin(np.arange(len(X)), fold.test)
        np.testing.assert_array_equal(tested[:30], tested[120:150])
    inner = data.samples.groups
    np.testing.assert_array_equal(inner[:30], inner[120:150])
    assert len(data.facts["audit"]["identical"]) == 30
    assert data.facts["audit"]["near_copies"] == []


def test_a_class_of_one_sample_copied_is_refused():
    X, y, _ = spectra()
    X[y == "rust"] = X[0] + 1
    with pytest.raises(StudyError, match='identical samples as one\\) of "rust"'):
        split_of(X, y)


def test_inspect_and_run_report_what_a_given_split_leaks(leaves):
    leaky = table().assign(split=np.where(np.arange(240) < 162, "train", "test"))
    bands = leaky.columns[2:-1]
    leaky.loc[200, bands] = leaky.loc[0, bands]
    leaky.loc[201, bands] = 1.01 * leaky.loc[9, bands] + 1e-5 * np.sin(np.arange(32))
    leaky.to_csv(leaves, index=False)
    audit = json.loads(leafboard("inspect", leaves, "--json").stdout)["audit"]
    flags = {"groups_differ": True, "crosses_split": True}
    assert audit["identical"] == [{"samples": [0, 200], "labels_differ": True, **flags}]
    assert audit["near_copies"] == [{"samples": [9, 201], "labels_differ": False, **flags}]
    assert audit["groups_cut_by_split"] == ["plant40"]
    run = ("run", leaves, "--models", "lda", "--no-report")
    for shown in (leafboard("inspect", leaves).stdout, leafboard(*run).stdout):
        assert all(text in shown for text in ("0 and 200", "conflicting", "9 and 201", "plant40"))
    assert "given split" not in leafboard(*run, "--protocol", "kfold").stdout


@pytest.mark.parametrize("leaf_rows", [2048, 200])
def test_planted_near_copies_are_found_and_little_else(leaf_rows, monkeypatch):
    monkeypatch.setattr(near, "_LEAF_ROWS", leaf_rows)
    X, rng = load("indian-pines").X, np.random.default_rng(0)
    originals = rng.choice(len(X), 40, replace=False)
    rescans = X[originals] * rng.normal(1, 0.02, (40, 1)) + 0.01 * X.std(axis=0) * rng.normal(
        size=(40, 200)
    )
    found = set(map(tuple, near.near_copies(np.r_[X, rescans], spectra=True).tolist()))
    assert len(found & set(zip(originals, range(1600, 1640), strict=True))) >= 38
    assert len(found) < 80


@pytest.mark.parametrize("features", [1, 2, 5, 50])
def test_chance_neighbours_are_not_near_copies_in_any_dimension(features):
    X = np.random.default_rng(0).normal(size=(1000, features))
    assert len(near.near_copies(X, spectra=False)) < 20


def test_sets_of_replicates_are_found_when_every_sample_has_them():
    rng = np.random.default_rng(0)
    X = np.repeat(rng.normal(size=(50, 40)), 3, axis=0) + rng.normal(0, 0.05, (150, 40))
    pairs = near.near_copies(X, spectra=True)
    assert len(pairs) == 150
    np.testing.assert_array_equal(*(pairs // 3).T)


def test_the_shuffled_score_shows_labels_that_only_groups_explain():
    rng = np.random.default_rng(0)
    units = np.arange(400) // 10
    X = rng.normal(size=(40, 60))[units] + rng.normal(0, 0.1, (400, 60))
    ccr = shuffled_score(X, units % 2, units)
    assert ccr["by_row"] > 0.95
    assert ccr["by_group"] < 0.7


def test_the_identical_pair_in_strawberry(shared):
    done = leafboard("inspect", shared / "spectra/ucr_strawberry.csv", "--json")
    (pair,) = json.loads(done.stdout)["audit"]["identical"]
    assert (len(pair["samples"]), pair["crosses_split"], pair["labels_differ"]) == (2, True, True)
