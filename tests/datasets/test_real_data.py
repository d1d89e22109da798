import re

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


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("user-files/cassava.xlsx", (67, 2151, 350, 2500)),
        ("user-files/micronir_export.xlsx", (88, 125, 908.1, 1676.2)),
        ("instrument-files/single/*.asd", (1, 2151, 350, 2500)),
        ("instrument-files/single/*.sed", (1, 2151, 350, 2500)),
        ("instrument-files/single/BEO_*.sig", (1, 2151, 350, 2500)),
        ("instrument-files/single/gr070214_003.sig", (1, 991, 337.9, 2514.3)),
        ("instrument-files/single/nir.spc", (20, 700, 1100, 2498)),
        ("instrument-files/single/Ft-ir.spc", (1, 1776, 450, 4000)),
        ("instrument-files/single/PE1800.DX", (1, 3301, 700, 4000)),
        ("instrument-files/single/LABCALC.DX", (1, 3435, 249.7, 3699.7)),
        ("instrument-files/single/brukeropus_file.0", (1, 4927, 499.4, 9997.7)),
        ("cubes/corn-kernel-hyperspectral.hdr", (31 * 43, 580, 366.6, 1048.4)),
    ],
)
def test_files_without_labels(pattern, expected, shared):
    datasets = [load(path, labelled=False) for path in shared.glob(pattern)]
    assert {(*d.X.shape, *d.axis[[0, -1]].round(1)) for d in datasets} == {expected}


@pytest.mark.parametrize("pattern", ["PM01*.asd", "*.sed", "gr*.sig"])
def test_leaves_from_every_field_spectrometer_look_like_leaves(pattern, shared):
    [path] = (shared / "instrument-files" / "single").glob(pattern)
    dataset = load(path, labelled=False)
    red, infrared = np.interp([670, 800], dataset.axis, dataset.X[0])
    assert 0 < red < 0.15 < 0.3 < infrared < 0.6


def test_a_laboratory_value_is_no_label(shared, refusal):
    assert "is continuous" in refusal(shared / "user-files" / "cassava.xlsx", label="DMLAB")


def test_a_folder_of_scans(shared):
    dataset = load(shared / "instrument-files" / "trees")
    assert (*dataset.X.shape, len(dataset.classes), dataset.summary()["groups"]) == (36, 2151, 3, 9)


def test_the_whole_indian_pines_scene(shared):
    dataset = load(shared / "cubes" / "indian_pines.mat")
    assert (*dataset.X.shape, len(dataset.classes)) == (10249, 200, 16)
    assert len(set(dataset.groups[dataset.labels == "9"])) == 1


@pytest.mark.parametrize(
    ("file", "options", "expected", "first"),
    [
        ("viewspec", {}, (5, 2151, 350, 2500), 0.983794),
        ("library_berlin.hdr", {}, (75, 177, 460, 2409), 589.956),
        ("OceanView.txt", {}, (1, 2389, 188, 2116), 18.995),
        ("OOusb4000.txt", {}, (1, 3648, 179, 888), 0),
        ("RS-1.dpt", {}, (1, 3439, 800, 2500), 1.11622),
        ("OceanOptics_comma.jdx", {}, (1, 3648, 176, 894), 32822.795),
        ("psi-spectrapen-SP.csv", {}, (6, 256, 327, 793), 3.733005),
        ("eigenvector_corn.mat", {"sheet": "m5spec"}, (80, 700, 1100, 2498), 0.0444948),
        ("3L9257.000", {}, (1, 2151, 350, 2500), 0.026823),
        ("NIR_majones.mat", {}, (162, 351, 1, 351), 0.246031),
        ("Beef_TRAIN.arff", {}, (30, 470, 1, 470), -0.362922),
        ("Beef_TRAIN.ts", {}, (30, 470, 1, 470), -0.362922),
    ],
)
def test_other_instruments_and_tools(file, options, expected, first, shared):
    dataset = load(shared / "more-files" / file, labelled=False, **options)
    assert (*dataset.X.shape, *dataset.axis[[0, -1]].round()) == expected
    assert dataset.X[0, 0] == pytest.approx(first, rel=1e-4)


def test_the_jcamp_test_set_agrees_with_its_headers(shared):
    paths = sorted((shared / "more-files" / "jcamp").iterdir())
    assert paths
    for path in paths:
        facts = dict(re.findall(r"##(\w+)=\s*([-+.\deE]+)", path.read_text("latin-1")))
        [values] = load(path, labelled=False).X
        first = values[0 if float(facts["FIRSTX"]) < float(facts["LASTX"]) else -1]
        assert len(values) == int(facts["NPOINTS"])
        assert first == pytest.approx(float(facts["FIRSTY"]), rel=0.01)
