import numpy as np
import pytest

from leafboard_datasets import load

PLANTS = list("abcdef") * 2


def test_the_first_note_says_what_was_taken(spectra):
    dataset = load(spectra.assign(Group=PLANTS, Set=["cal", "test"] * 6, Year=2020), split="set")
    assert dataset.notes == (
        'Took label "label", group "Group", split "Set" and 20 bands from "400" to "590"; '
        "left out Year.",
    )


def test_a_missing_label_column(spectra, save, refusal):
    path = save(spectra.rename(columns={"label": "Treatment"}).assign(Date="May"))
    assert "--label. Columns that are not bands: Treatment and Date." in refusal(path)
    assert 'Did you mean "Treatment"?' in refusal(path, label="Treatmnt", labelled=False)
    assert load(path, labelled=False).labels is None


def test_two_label_columns(spectra, save, refusal):
    assert "2 columns called" in refusal(save(spectra.rename(columns={"400": "label"})))


@pytest.mark.parametrize(
    "names",
    [
        ["NA", "None", "nan"],
        ["01", "1", "1.0"],
        ["0.5", "1.5", "15"],
        ["N+", "N-", "N"],
        ["-1", "1", "0"],
        ["good", "average", "label"],
    ],
    ids=str,
)
def test_labels_stay_as_typed(names, spectra, save):
    path = save(spectra.assign(label=[f" {name} " for name in names] * 4))
    assert load(path).labels.tolist() == names * 4


@pytest.mark.parametrize(
    ("value", "problem"),
    [
        ("Healthy", 'differs from "healthy" (row 2)'),
        ("healthy.", 'differs from "healthy"'),
        ("#N/A", "is an error"),
        ("Grand Total", "marks a summary"),
        ("Mean:", "marks a summary"),
    ],
)
def test_what_is_not_a_class_is_refused_by_place(value, problem, spectra, save, refusal):
    spectra.loc[7, "label"] = value
    assert f'leaves.csv, row 9, column "label": "{value}" {problem}' in refusal(save(spectra))


def test_a_totals_row_without_a_label(spectra, save, refusal):
    spectra.insert(0, "id", [*range(11), "Total"])
    spectra.loc[11, "label"] = ""
    assert 'row 13, column "id": "Total"' in refusal(save(spectra))


@pytest.mark.parametrize("labelled", [True, False])
def test_a_continuous_label_is_refused_by_name(labelled, spectra, refusal):
    frame = spectra.assign(DM=np.linspace(10, 20, 12))
    assert 'column "DM" is continuous' in refusal(frame, label="DM", labelled=labelled)


def test_whole_numbers_are_continuous_when_they_hardly_repeat(refusal):
    X = np.ones((60, 3))
    assert len(load(X, label=np.arange(60) % 30).classes) == 30
    assert "continuous" in refusal(X, label=np.arange(60))


@pytest.mark.parametrize("name", ["plant", "leaf_id", "Specimen", "SampleID"])
def test_a_sampling_unit_is_the_group_by_default(name, spectra):
    frame = spectra.assign(**{name: PLANTS})
    assert load(frame).groups.tolist() == PLANTS
    assert "--group none" in load(frame).notes[1]
    assert load(frame, group="none").groups is None


@pytest.mark.parametrize(
    "columns",
    [{"sample_id": range(12)}, {"plant": "maize"}, {"Group": [1, 2, 3] * 4}],
    ids=str,
)
def test_what_is_not_a_sampling_unit(columns, spectra):
    assert load(spectra.assign(**columns)).groups is None


def test_a_group_that_repeats_the_label_gives_way(spectra):
    dataset = load(spectra.assign(Group=[1, 2, 3] * 4, plant=PLANTS))
    assert dataset.groups.tolist() == PLANTS
    assert dataset.notes[1] == '"Group" is not the group: it only repeats the label.'


def test_the_outermost_of_nested_units_is_the_group(spectra):
    dataset = load(spectra.assign(leaf=PLANTS, plant=list("xxxyyy") * 2))
    assert set(dataset.groups) == {"x", "y"}


def test_a_column_that_only_numbers_replicates_gives_way(spectra):
    dataset = load(spectra.assign(plant=PLANTS, leaf=[1] * 6 + [2] * 6))
    assert dataset.groups.tolist() == PLANTS
    assert 'Groups by "leaf" would cut through it' in dataset.notes[1]


def test_groups_that_look_alike_are_pointed_out(spectra):
    assert '"A" and "a" count as two' in load(spectra, group=["A", *"abcdef", *"abcde"]).notes[1]


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        (["Training", "VAL", "test set"], ["train", "validation", "test"]),
        (["Cal", "cal", "Val"], ["train", "train", "test"]),
        (["Fold 1", "2.0", "03"], ["1", "2", "3"]),
    ],
)
def test_split_spellings(typed, meant, spectra):
    assert load(spectra.assign(split=typed * 4)).split.tolist() == meant * 4


@pytest.mark.parametrize("odd", ["spare", "2", "1.5"])
def test_a_bad_split_names_its_row(odd, spectra, save, refusal):
    path = save(spectra.assign(split=["train"] * 8 + [odd] + ["test"] * 3))
    assert f'row 10, column "split": "{odd}"' in refusal(path)
    assert load(path, split="none").split is None


@pytest.mark.parametrize("role", ["label", "group", "split"])
def test_a_row_without_a_role_is_left_out_and_counted(role, spectra, save):
    frame = spectra.assign(group=PLANTS, split=["train", "test"] * 6)
    frame.loc[[1, 4], role] = " "
    dataset = load(save(frame))
    assert dataset.samples.tolist() == [0, 2, 3, *range(5, 12)]
    np.testing.assert_array_equal(dataset.X, spectra.iloc[dataset.samples, 1:])
    assert dataset.notes[1] == f"Left out 2 samples without a {role}: row 3 and row 6."


def test_full_width_letters_make_no_second_class(spectra, refusal):
    spectra.loc[2, "label"] = "\N{FULLWIDTH LATIN SMALL LETTER D}ry"
    assert 'differs from "dry"' in refusal(spectra)
