import numpy as np
import pandas as pd
import pytest
from scipy.io import loadmat

from leafboard_datasets import BUILT_IN, load


def test_indian_pines():
    dataset = load("indian-pines")
    assert dataset.X.shape == (1600, 200)
    assert list(dataset.classes.values()) == [200] * 8
    assert (np.diff(dataset.axis) > 0).all()
    pixels = pd.crosstab(dataset.groups, dataset.labels)
    assert f"{len(pixels)} fields" in BUILT_IN["indian-pines"].description
    assert ((pixels > 0).sum(axis=1) == 1).all()
    assert (pixels > 0).sum().min() == 3
    assert pixels.sum(axis=1).min() == 18


def test_indian_pines_pixels_are_in_the_scene_under_their_class(shared):
    cube, mask = (
        next(value for name, value in loadmat(shared / "cubes" / file).items() if name[0] != "_")
        for file in ("indian_pines.mat", "indian_pines_gt.mat")
    )
    dataset = load("indian-pines")
    for name, number in {"Corn-notill": 2, "Soybean-clean": 12, "Woods": 14}.items():
        scene = set(map(tuple, np.sort(cube[mask == number]).tolist()))
        assert set(map(tuple, np.sort(dataset.X[dataset.labels == name]).tolist())) <= scene


@pytest.mark.parametrize(
    ("file", "label", "expected"),
    [
        ("myrtle_rust_original.csv", "Type", (680, 201, 505, 2500, 3, None)),
        ("crops_traits_and_prefixed_bands.csv", "Common_Name", (178, 1901, 500, 2400, 8, None)),
        ("olive_oil_spectra_in_columns.csv", None, (120, 570, 799, 1897, 4, 60)),
        ("collagen_three_header_rows.csv", None, (731, 234, 903, 1801, 4, None)),
        ("barley_metadata_columns.csv", "Country", (86, 351, 950, 1650, 2, None)),
        ("mango_dead_bands.csv", "Cultivar", (26, 306, 285, 1200, 7, None)),
        ("milkweed_2001_bands.csv.gz", None, (735, 2001, 400, 2400, 4, None)),
    ],
)
def test_files_as_their_authors_saved_them(file, label, expected, shared):
    dataset = load(shared / "user-files" / file, label=label)
    ends = dataset.axis[[0, -1]].round()
    assert (*dataset.X.shape, *ends, len(dataset.classes), dataset.summary()["groups"]) == expected


def test_clean_tables_equal_what_pandas_reads(shared):
    paths = sorted((shared / "spectra").glob("*.csv"))
    assert paths
    for path in paths:
        dataset, frame = load(path), pd.read_csv(path, dtype=str)
        roles = {"label": dataset.labels, "group": dataset.groups, "split": dataset.split}
        for name, values in roles.items():
            expected = frame.pop(name).tolist() if name in frame else None
            assert (None if values is None else values.tolist()) == expected
        np.testing.assert_array_equal(dataset.X, frame.to_numpy(object).astype(float))
        assert dataset.axis.tolist() == [float(band) for band in frame]
