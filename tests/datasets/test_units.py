"""Finding the sampling unit from the data, whatever it is called."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from leafboard_datasets import consecutive_runs, load
from simulated import picture, replicates, same_division, spectra

ORDERED, _PLANT = replicates()
_ORDER = np.random.default_rng(0).permutation(len(ORDERED))
TABLE, PLANT, SCAN = ORDERED.iloc[_ORDER].reset_index(drop=True), _PLANT[_ORDER], _ORDER % 5


def named(pattern):
    rows = zip(PLANT, SCAN, _ORDER, TABLE["label"], strict=True)
    return [
        pattern.format(plant=p, own=p // 2, scan=s, letter="abcde"[s], row=r, label=label)
        for p, s, r, label in rows
    ]


@pytest.mark.parametrize(
    "columns",
    [
        {"Accession": named("A{plant}")},
        {"Parzelle": PLANT},
        {"Site": named("S{plant}"), "Leaf": SCAN + 1},
        {"Group": named("{letter}"), "Tree": PLANT},
        {"Code": PLANT % 2, "Accession": PLANT},
        {"block": PLANT // 3, "Nr": PLANT % 3},
        {"file": named("plant{plant:02}_{row:05}.sed")},
        {"file": named("leaf{plant}_{letter}.jpg")},
        {"file": named("QK{plant}{row:05}.asd")},
        {"file": named("{label}_p{plant}_{scan}.txt")},
        {"file": named("C:\\data\\{label}\\day{scan}\\p{plant}\\scan.sed")},
        {"id": named("x{plant}-{scan}")},
        {"ID": PLANT + (SCAN + 1) / 10},
        {"plant": PLANT, "dose": np.array([0, 100, 25, 200])[PLANT % 4]},
        {"Plant": PLANT, "Leaf": np.where(PLANT % 4 == 1, "old", "young")},
    ],
    ids=lambda columns: " ".join(f"{name}={values[0]}" for name, values in columns.items()),
)
def test_the_plant_is_found_under_any_name(columns):
    dataset = load(TABLE.assign(**columns))
    assert same_division(dataset.groups, PLANT)
    assert any("The group is" in note and "because" in note for note in dataset.notes)


def test_numbers_that_start_again_in_each_class_never_cut_a_plant():
    groups = load(TABLE.assign(No=PLANT // 2)).groups
    assert (pd.Series(groups).groupby(PLANT).nunique() == 1).all()


def test_two_plants_for_each_class_are_found_under_numbers_that_start_again():
    table, plant = replicates(plants=4, scans=20)
    assert same_division(load(table.assign(Rep=plant // 2 + 1)).groups, plant)


def test_a_group_that_only_sorts_the_classes_into_control_and_infected_is_passed_over():
    table, plant = replicates(classes=3)
    table = table.assign(Group=np.where(plant % 3, "infected", "control"), Plant=plant)
    assert same_division(load(table).groups, plant)


def test_rows_without_an_id_stay_together():
    groups = load(TABLE.assign(Accession=np.where(PLANT < 8, "", named("A{plant}")))).groups
    assert same_division(groups, np.where(PLANT < 8, PLANT % 2, PLANT))


def test_the_outermost_unit_that_lets_each_class_be_tested_is_taken():
    field = np.char.add(TABLE["label"].to_numpy(str), (PLANT // 6).astype(str))
    dataset = load(TABLE.assign(plant=PLANT, Field=field, Farm=PLANT % 2 + 7))
    assert same_division(dataset.groups, field)
    assert '"Farm" is not the group: it only repeats the label.' in dataset.notes


@pytest.mark.parametrize("seed", range(10))
def test_innocent_columns_are_no_groups(seed):
    X, y, _ = spectra(per_group=1, seed=seed)
    rng, table = np.random.default_rng(seed), pd.DataFrame(X, columns=400 + 10 * np.arange(32))
    innocent = {
        "Date": rng.choice(["2024-05-01", "2024-05-08", "2024-05-15"], 240),
        "Site": np.repeat(["north", "south"], 120),
        "Operator": "JS",
        "Moisture": rng.normal(12, 1, 240).round(1),
        "file": [f"scan_{row:05}.sed" for row in range(240)],
    }
    assert load(table.assign(label=y, **innocent)).groups is None


def test_a_prefix_for_each_class_before_a_running_number_is_no_unit():
    X, y, _ = spectra(per_group=1)
    prefix = {"healthy": "h_", "rust": "r", "wilt": "w"}
    files = [f"{prefix[label]}{number}.jpg" for number, label in enumerate(y)]
    table = pd.DataFrame(X, columns=400 + 10 * np.arange(32)).assign(label=y, file=files)
    assert load(table).groups is None


def test_what_the_user_names_is_obeyed():
    table = TABLE.assign(Site=PLANT, Leaf=SCAN, block=PLANT // 3, plant=PLANT % 3)
    assert load(table, group="none").groups is None
    assert same_division(load(table, group="block,plant").groups, PLANT)
    by_leaf = load(table, group="Leaf")
    assert same_division(by_leaf.groups, SCAN)
    assert same_division(by_leaf.grouping.outer, PLANT)


def test_without_safeguards_only_names_count():
    table = TABLE.assign(Site=PLANT, Leaf=SCAN)
    assert same_division(load(table, safeguards=False).groups, SCAN)


def test_the_plant_below_the_day_in_folders_of_scans(tmp_path):
    for (_, row), plant, scan in zip(TABLE.iterrows(), PLANT, SCAN, strict=True):
        folder = tmp_path / row["label"] / f"day{scan % 2 + 1}" / f"plant{plant}"
        folder.mkdir(parents=True, exist_ok=True)
        lines = "".join(f"{band}\t{100 * value}\n" for band, value in row.iloc[1:].items())
        (folder / f"{scan}.sed").write_text(f"Channels: 30\nData:\nWvl\tReflect. %\n{lines}")
    dataset = load(tmp_path)
    assert same_division(dataset.groups, [place.split("/")[-2] for place in dataset.places])


@pytest.mark.parametrize("name", ["leaf{leaf}_{side}.jpg", "IMG_{number:04}.jpg"])
def test_photographs_of_one_leaf_are_known_by_their_names(name, tmp_path):
    rng = np.random.default_rng(0)
    for number in range(36):
        (folder := tmp_path / ("healthy", "rust")[number // 3 % 2]).mkdir(exist_ok=True)
        file = name.format(leaf=number // 3, side="abc"[number % 3], number=number)
        Image.fromarray(picture(folder.name, rng)).save(folder / file)
    dataset = load(tmp_path)
    if name.startswith("IMG"):
        assert dataset.groups is None
    else:
        assert same_division(dataset.groups, [photo.name[:-6] for photo in dataset.photos])


@pytest.mark.parametrize("by_class", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_runs_of_consecutive_rows_seldom_cut_a_plant(by_class, seed):
    table, plant = replicates(plants=40, scans=8, seed=seed)
    order = np.argsort(table["label"], kind="stable") if by_class else np.arange(len(table))
    runs = pd.Series(consecutive_runs(load(table.iloc[order])))
    assert runs.nunique() >= 12
    assert (runs.groupby(plant[order]).nunique() > 1).sum() <= 2


@pytest.mark.parametrize("seed", range(10))
def test_independent_rows_have_no_runs(seed):
    X, y, _ = spectra(seed=seed, per_group=80)
    assert consecutive_runs(load(X, label=y)) is None
    assert consecutive_runs(load(replicates(seed=seed)[0].sample(frac=1, random_state=0))) is None


@pytest.mark.parametrize(
    ("column", "why"),
    [
        (np.arange(60) + 1, "counts the rows"),
        (np.random.default_rng(0).permutation(60) + 1000, "numbers the rows"),
        (np.random.default_rng(0).permutation(120)[:60], "numbers the rows"),
        (45_000 + np.sort(np.random.default_rng(0).random(60)), "is the time of measuring"),
        (np.repeat([7, 3], 30), "repeats the label"),
        (np.repeat([7, 3], [29, 31]), "repeats the label"),
        (np.arange(60) // 4, "numbers the specimens"),
        (np.repeat(np.random.default_rng(0).permutation(12), 5), "numbers the specimens"),
    ],
)
def test_a_named_feature_that_measures_nothing_is_left_out(column, why):
    rng = np.random.default_rng(0)
    measured = {"SPAD": rng.normal(size=60), "lesions": rng.poisson(np.repeat([1, 30], 30))}
    table = pd.DataFrame({"label": np.repeat(["a", "b"], 30), "Obs": column, **measured})
    dataset = load(table)
    assert dataset.features == ("SPAD", "lesions")
    assert f'"Obs" is no feature: it {why}.' in dataset.notes
    assert load(table, bands="Obs:lesions").features == ("Obs", "SPAD", "lesions")


def test_one_huge_cell_costs_no_memory(save, refusal):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.random((20_000, 10)).round(3), columns=400 + np.arange(10))
    table = table.assign(label=["a", "b"] * 10_000, remark="fine")
    table.loc[7, "remark"] = "x" * 30_000
    assert len(load(save(table)).X) == 20_000
    table.loc[7, "label"] = "x" * 30_000
    message = refusal(save(table))
    assert 'row 9, column "label"' in message
    assert "30,000 characters" in message
    assert len(message) < 400
