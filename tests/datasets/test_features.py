import numpy as np
import pandas as pd
import pytest

from leafboard_datasets import load

AXIS = list(range(400, 600, 10))


@pytest.mark.parametrize("place", [0, 1, 21])
@pytest.mark.parametrize(
    "names",
    [
        ["ID", "Year", "N_g_m2", "X15CBC"],
        ["Unnamed: 0"],
        ["2019"],
        ["1", "2", "3"],
        ["2019", "2020", "2021"],
        ["rep1", "rep2", "rep3"],
        [f"trait{i}" for i in range(1, 30)],
    ],
    ids=lambda names: names[-1],
)
def test_other_columns_never_become_features(names, place, spectra, save):
    clean = load(spectra)
    for name in reversed(names):
        spectra.insert(place, name, np.arange(12) / 2)
    dataset = load(save(spectra))
    assert dataset.fingerprint == clean.fingerprint
    assert names[0] in dataset.notes[0].partition("; left out ")[2]


def test_a_year_inside_the_range_of_the_axis_is_not_a_band():
    axis = list(range(350, 2501, 5))
    frame = pd.DataFrame(np.ones((2, len(axis) + 1)), columns=[2019, *axis])
    assert load(frame, labelled=False).axis.tolist() == axis


def test_an_axis_may_end_among_the_years():
    axis = list(range(1900, 2021, 10))
    frame = pd.DataFrame(np.ones((2, len(axis))), columns=axis)
    assert load(frame, labelled=False).axis.tolist() == axis


@pytest.mark.parametrize("seed", range(8))
def test_columns_in_any_order_are_sorted_with_their_values(seed, spectra, save):
    shuffled = spectra.sample(frac=1, axis=1, random_state=seed)
    assert load(save(shuffled)).fingerprint == load(spectra).fingerprint


def test_numbered_bands_give_an_index_axis(spectra, save):
    spectra.columns = ["label", *(f"band_{i + 1}" for i in range(20))]
    assert load(save(spectra)).axis.tolist() == list(range(1, 21))


def test_named_features_have_no_axis(save):
    text = (
        "id,Year,length,width,B12,colour,label,rep1,leaf_area\n"
        "1,2020,5.1,3.5,1.4,red,a,1,0.2\n2,2021,4.9,3,1.3,green,b,2,0.1\n"
    )
    dataset = load(save(text))
    assert dataset.axis is None
    assert dataset.X.tolist() == [[5.1, 3.5, 1.4, 0.2], [4.9, 3, 1.3, 0.1]]
    assert dataset.notes[0].endswith("left out id, Year, colour and rep1.")


def test_orange_metadata_is_not_a_feature(save):
    text = "kind\tage\tlength\twidth\nd\tc\tc\tc\nclass\tmeta\na\t3\t0.5\t0.6\nb\t4\t0.7\t0.8\n"
    assert load(save(text)).X.tolist() == [[0.5, 0.6], [0.7, 0.8]]


def test_bands_chooses_a_range_and_ignores_bad_cells_outside_it(spectra, save):
    dataset = load(save(spectra.assign(**{"590": "#REF!"})), bands="450:420")
    assert dataset.axis.tolist() == [420, 430, 440, 450]
    np.testing.assert_array_equal(dataset.X, spectra.loc[:, "420":"450"])


def test_bands_can_take_in_named_columns(spectra):
    dataset = load(spectra.assign(mass=2.0), bands="580:Mass")
    assert dataset.axis is None
    assert dataset.X.shape == (12, 3)


def test_bad_ranges(spectra, refusal):
    assert "FIRST:LAST" in refusal(spectra, bands="400-500")
    assert 'no column "5900" for --bands. Did you mean "590"?' in refusal(spectra, bands="400:5900")


def test_two_sets_of_bands_need_a_choice(spectra, refusal):
    spectra.columns = ["label", *(f"{kind}{band}" for kind in "RT" for band in AXIS[:10])]
    assert '--bands "R400:R490" or --bands "T400:T490"' in refusal(spectra)
    assert load(spectra, bands="T400:T490").axis.tolist() == AXIS[:10]


def test_a_band_twice_is_refused(spectra, save, refusal):
    assert 'band "400" twice' in refusal(save(spectra.rename(columns={"410": "400"})))


@pytest.mark.parametrize("step", [1, 10])
def test_bands_from_1980_to_2050_after_a_gap_are_no_years(step):
    axis = [*range(1700, 1791, step), *range(1980, 2051, step)]
    frame = pd.DataFrame(np.random.default_rng(0).random((4, len(axis))), columns=axis)
    assert load(frame, labelled=False).axis.tolist() == axis


def test_overlapping_detectors_are_not_interleaved_unless_the_bands_are_named():
    axis = [*range(900, 1015, 6), *range(975, 1070, 10)]
    frame = pd.DataFrame(np.tile([0.4] * 20 + [0.6] * 10, (3, 1)), columns=axis)
    dataset = load(frame, labelled=False)
    assert dataset.X[0].tolist() == [0.4] * 20 + [0.6] * 6
    assert "steps back after 1014" in dataset.notes[1]
    assert len(load(frame, labelled=False, bands="900:1065").axis) == 30


def test_sorted_features_are_not_an_axis_down_the_page(save):
    text = "x,y,z,label\n1.5,2,3,a\n2.5,3,4,b\n3.5,1,1,a\n"
    assert load(save(text)).labels.tolist() == ["a", "b", "a"]


def test_a_table_without_measurements(refusal):
    assert "--bands" in refusal(pd.DataFrame({"id": [1, 2], "label": ["a", "b"]}))
