"""With no flags, no score comes from replicates, and none is spoilt by a ruined scan.

The tables in `leaks/` are simulated. Only `rare_disease` and `ruined_scans` hold a class signal.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import simulated
from command import leafboard
from leafboard import StudyError, compare
from leafboard.audit.ruined_scans import scan_faults
from leafboard.core.study import Study
from leafboard.execute import training as task
from leafboard.plan.planning import make_plan
from leafboard_datasets import load

LEAKS = Path(__file__).with_name("leaks")
MODELS = "knn,svm,lda"


def planned(data, **study):
    return make_plan(Study.of(data=[data], models=["lda"], **study)).datasets[0]


@pytest.mark.parametrize(
    "name", ["accession", "site_and_leaf", "tree_and_group", "ids_in_file_names"]
)
def test_forty_plants_are_found(name):
    assert planned(LEAKS / f"{name}.csv").facts["groups"] == 40


def test_no_model_beats_chance_where_there_is_no_signal():
    names = [
        "accession",
        "site_and_leaf",
        "tree_and_group",
        "ids_in_file_names",
        "no_ids",
        "row_counter",
    ]
    result = compare([LEAKS / f"{name}.csv" for name in names], models=MODELS)
    assert result.leaderboard["ccr"].max() < 0.65
    assert [standings.beat_chance for standings in result.standings] == [[]] * 6
    assert "No candidate is shown to be the best" in repr(result)


def test_one_plant_for_each_class_is_refused():
    for group in (None, "plant"):
        with pytest.raises(StudyError, match="only one group of"):
            planned(LEAKS / "one_plant_a_class.csv", group=group)


def test_the_audit_gives_the_shuffled_score_beside_that_of_runs():
    ccr = planned(LEAKS / "no_ids.csv").facts["audit"]["ridge_ccr"]
    assert ccr["by_row"] > ccr["by_group"] + 0.1
    assert "runs of consecutive samples" in leafboard("inspect", LEAKS / "no_ids.csv").stdout


@pytest.mark.parametrize(
    ("name", "group", "unit"),
    [
        ("site_and_leaf", "Leaf", '"Site"'),
        ("accession", "none", '"Accession"'),
        ("no_ids", "none", "runs"),
    ],
)
def test_the_verdict_owns_up_to_a_leak_that_the_user_chose(name, group, unit):
    result = compare(LEAKS / f"{name}.csv", group=group, models="knn")
    assert result.leaderboard["ccr"][0] > 0.9
    assert result.verdict.startswith("These scores are probably too high")
    assert unit in result.verdict


def test_shuffled_independent_rows_get_the_plain_folds():
    X, y, _ = simulated.spectra(per_group=1)
    guarded, plain = (planned(X, label=y, safeguards=on).folds for on in (True, False))
    assert [fold.test.tolist() for fold in guarded] == [fold.test.tolist() for fold in plain]


def together(data, first, second):
    tested = [np.isin(np.arange(len(data.samples.y)), fold.test) for fold in data.folds]
    return all((test[first] == test[second]).all() for test in tested)


def test_near_copies_of_spectra_stay_on_one_side():
    X, y, _ = simulated.spectra(per_group=1)
    X[120:150] = 1.01 * X[:30] + np.random.default_rng(0).normal(0, 1e-5, (30, 32))
    assert together(planned(X, label=y), slice(30), slice(120, 150))
    assert not together(planned(X, label=y, safeguards=False), slice(30), slice(120, 150))


def test_near_copies_join_groups_only_within_a_class():
    X, y, groups = simulated.spectra()
    twin, stray = (
        np.flatnonzero((groups != groups[0]) & same)[0] for same in (y == y[0], y != y[0])
    )
    X[[twin, stray]] = 1.01 * X[:2] + np.random.default_rng(0).normal(0, 1e-5, (2, 32))
    data = planned(X, label=y, group=groups)
    assert len(data.facts["audit"]["near_copies"]) == 2
    assert data.care.units[twin] == data.care.units[0] != data.care.units[stray]


def test_near_copies_of_photographs_stay_on_one_side(tmp_path):
    folder = simulated.photographs(tmp_path / "leaves", per_class=12)
    for number, name in enumerate("qwertyui"):
        with Image.open(folder / f"rust/{number}.png") as image:
            image.point(lambda value: 0.9 * value).save(folder / f"rust/{name}.jpg", quality=70)
    data = planned(folder)
    row = {photo.name: row for row, photo in enumerate(data.dataset.photos)}
    assert together(
        data, [row[f"rust/{n}.png"] for n in range(8)], [row[f"rust/{n}.jpg"] for n in "qwertyui"]
    )


def test_ruined_scans_are_named_and_tested_and_cost_the_others_nothing():
    table, ruined = pd.read_csv(LEAKS / "ruined_scans.csv"), [10, 51, 120]
    shown = leafboard("inspect", LEAKS / "ruined_scans.csv").stdout
    assert all(f"row {row + 2} (" in shown for row in ruined)
    table["split"] = np.random.default_rng(0).integers(5, size=len(table))
    made = compare([table, table.drop(index=ruined)], models=MODELS).predictions
    with_them, without = (each for _, each in made.groupby("dataset", sort=False))
    assert len(with_them) == 3 * len(table)
    others = with_them[~with_them["sample"].isin(ruined)]
    same = (each.sort_values(["candidate", "sample"])["predicted"] for each in (others, without))
    np.testing.assert_array_equal(*same)


def test_scans_are_judged_on_the_training_fold_alone(monkeypatch):
    trial, judged = (
        make_plan(Study.of(data=[LEAKS / "ruined_scans.csv"], models=["lda"])).trials[0],
        [],
    )
    monkeypatch.setattr(task, "scan_faults", lambda X, y: judged.append(X) or scan_faults(X, y))
    task.perform(task.unpack(trial.task), trial.task, trial.samples)
    np.testing.assert_array_equal(*judged, np.delete(trial.samples.X, trial.fold.test, axis=0))


def test_a_class_of_soil_or_a_hard_sample_is_not_ruined():
    X, y, _ = simulated.spectra(effect=30)
    X[y == "wilt"] *= 100
    X[0] = X[4]
    assert not scan_faults(X, y).any()
    pines = load("indian-pines")
    assert not scan_faults(pines.X, pines.labels).any()
