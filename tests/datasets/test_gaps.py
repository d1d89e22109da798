import numpy as np
import pytest

from leafboard_datasets import load


@pytest.mark.parametrize("empty", ["", "NA", "n/a", "NaN"])
def test_a_small_gap_is_filled_from_its_own_spectrum(empty, spectra, save):
    frame = spectra.astype(object)
    frame.loc[3, "450"] = empty
    dataset = load(save(frame))
    assert dataset.X[3, 5] == pytest.approx(spectra.loc[3, ["440", "460"]].mean())
    assert dataset.notes[1] == "Filled 1 empty cell in 1 sample from the neighbouring bands."


def test_sparse_bands_and_rows_are_left_out_and_counted(spectra, save):
    spectra.loc[2:, "500":"530"] = np.nan
    spectra.loc[4, "400":"420"] = np.nan
    dataset = load(save(spectra))
    expected = spectra.drop(index=4, columns=["label", "500", "510", "520", "530"])
    np.testing.assert_array_equal(dataset.X, expected)
    assert dataset.axis.tolist() == [float(band) for band in expected]
    assert dataset.notes[1:] == (
        "Left out 4 mostly empty bands: 500, 510, 520 and 530.",
        "Left out 1 sample with too many empty cells: row 6.",
    )
    assert dataset.fingerprint == load(spectra).fingerprint


def test_a_class_that_loses_every_row_is_named(spectra):
    spectra.loc[spectra.label == "dry", "400":] = np.nan
    assert load(spectra).notes[-1] == "No sample is left of these classes: dry."


def test_named_features_are_never_interpolated(spectra):
    spectra.columns = ["label", *(f"trait {letter}" for letter in "abcdefghijklmnopqrst")]
    spectra.loc[3, "trait c"] = np.nan
    assert load(spectra).samples.tolist() == [0, 1, 2, *range(4, 12)]


def test_nothing_but_gaps(spectra, refusal):
    spectra.loc[:, "400":] = np.nan
    assert "too many empty cells in every row" in refusal(spectra)


def test_dead_bands_are_kept_and_counted(spectra):
    dataset = load(spectra.assign(**{"400": 0, "410": 0}))
    assert dataset.X.shape == (12, 20)
    assert dataset.notes[1] == "Kept 2 constant bands: 400 and 410."


@pytest.mark.parametrize("cell", ["#DIV/0!", "#N/A", "inf", "-inf", "<0.01", "1,234.5", "0,5"])
@pytest.mark.parametrize("row", [0, 7])
def test_an_unreadable_cell_is_refused_by_place(cell, row, spectra, save, refusal):
    frame = spectra.astype(object)
    frame.loc[row, "450"] = cell
    assert f'leaves.csv, row {row + 2}, column "450": "{cell}" is not' in refusal(save(frame))
