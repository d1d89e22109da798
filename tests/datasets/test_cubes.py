from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image
from scipy.io import savemat
from spectral.io import envi

from leafboard_datasets import load
from leafboard_datasets.readers.cubes import sampling
from simulated import same_division

AXIS = [550.0, 670.0, 720.0, 800.0, 900.0]
CUBE = np.random.default_rng(0).integers(100, 4000, (4, 6, 5)).astype("u2")
MASK = np.array(
    [
        [1, 1, 0, 0, 2, 2],
        [1, 1, 0, 0, 2, 2],
        [0, 0, 1, 0, 0, 0],
        [2, 2, 0, 0, 1, 1],
    ],
    dtype="u1",
)


@pytest.fixture(autouse=True)
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_envi("leaf.hdr", CUBE)
    np.save("labels.npy", MASK)


def save_envi(name, values, metadata=None, **options):
    metadata = {"wavelength": AXIS} | (metadata or {})
    envi.save_image(name, values, metadata=metadata, force=True, **options)
    return name


@pytest.mark.parametrize("interleave", ["bil", "bip", "bsq"])
@pytest.mark.parametrize(("dtype", "byteorder"), [("u2", 0), ("i2", 1), ("f4", 1)])
def test_envi_pixels_can_be_found_again(interleave, dtype, byteorder):
    save_envi("leaf.hdr", CUBE.astype(dtype), interleave=interleave, byteorder=byteorder)
    dataset = load("leaf.hdr", mask="labels.npy")
    rows, columns = np.divmod(dataset.samples, 6)
    np.testing.assert_array_equal(dataset.X, CUBE[rows, columns])
    assert dataset.labels.tolist() == MASK[rows, columns].astype(str).tolist()
    assert (dataset.classes, dataset.axis.tolist()) == ({"1": 7, "2": 6}, AXIS)
    assert "".join(dataset.groups) == "1133113314422"
    assert "Left out 11 pixels that the mask leaves unlabelled." in dataset.notes


def test_every_form_of_cube_and_mask_gives_one_fingerprint():
    savemat("leaf.mat", {"cube": CUBE, "wavelength": AXIS})
    np.savez("leaf.npz", cube=CUBE.transpose(2, 0, 1)[::-1], wl=AXIS[::-1])
    microns = {"wavelength": np.divide(AXIS, 1000).tolist(), "wavelength units": "Micrometers"}
    save_envi("microns.hdr", CUBE, microns)
    savemat("labels.mat", {"gt": np.where(MASK, MASK, np.nan)})
    envi.save_image("labels.hdr", MASK.astype("i2") - (MASK == 0))
    Image.fromarray(MASK).save("labels.png")
    cubes = ["leaf.hdr", "leaf.img", "leaf.mat", "leaf.npz", "microns.hdr"]
    masks = ["labels.npy", "labels.mat", "labels.hdr", "labels.png"]
    assert len({load(cube, mask=mask).fingerprint for cube in cubes for mask in masks}) == 1


def test_a_mask_beside_the_cube_is_taken(refusal):
    np.save("leaf.npy", CUBE)
    assert "with --mask" in refusal("leaf.npy")
    assert load("leaf.npy", labelled=False).X.tolist() == CUBE.reshape(-1, 5).tolist()
    envi.save_classification("leaf_gt.hdr", MASK, class_names=["none", "healthy", "rust"])
    dataset = load("leaf.npy")
    assert dataset.classes == {"healthy": 7, "rust": 6}
    assert "Took the mask beside the cube: leaf_gt.hdr." in dataset.notes
    np.save("leaf_mask.npy", MASK)
    assert "several masks beside it" in refusal("leaf.npy")


def test_a_header_named_after_the_whole_data_file(tmp_path):
    (tmp_path / "leaf.hdr").rename("leaf.img.hdr")
    np.save("leaf_mask.npy", MASK)
    assert load("leaf.img.hdr").classes == load("leaf.img").classes == {"1": 7, "2": 6}


def test_one_region_for_each_class_is_still_the_group():
    np.save("labels.npy", np.repeat([[1, 1, 1, 2, 2, 2]], 4, axis=0))
    assert load("leaf.hdr", mask="labels.npy").summary()["groups"] == 2
    assert load("leaf.hdr", mask="labels.npy", group="none").groups is None


def test_patches_lie_wholly_in_one_region():
    mask = MASK.copy()
    mask[2:, :2] = [[3, 3], [2, 2]]
    np.save("labels.npy", mask)
    dataset = load("leaf.hdr", mask="labels.npy", patch=2)
    np.testing.assert_allclose(dataset.X, [CUBE[:2, :2].mean((0, 1)), CUBE[:2, 4:].mean((0, 1))])
    assert dataset.samples.tolist() == [0, 4]
    assert "Left out 7 pixels outside whole patches." in dataset.notes
    assert "No sample of these classes is left in leaf.hdr: 3." in dataset.notes


@pytest.mark.parametrize(
    ("shape", "averaged"), [((4, 6, 5), ()), ((9, 6, 5), 0), ((2, 3, 5), (0, 1)), ((5,), ())]
)
def test_calibration_is_equation_1(shape, averaged):
    rng = np.random.default_rng(1)
    white, dark = rng.integers(4000, 5000, shape, "u2"), rng.integers(0, 900, shape, "u2")
    np.save("white.npy", white)
    np.save("dark.npy", dark)
    white, dark = white.mean(averaged), dark.mean(averaged)
    dataset = load("leaf.hdr", white="white.npy", dark="dark.npy", labelled=False)
    np.testing.assert_allclose(dataset.X, ((CUBE - dark) / (white - dark)).reshape(-1, 5))
    dataset = load("leaf.hdr", white="white.npy", labelled=False)
    np.testing.assert_allclose(dataset.X, (CUBE / white).reshape(-1, 5))


def test_vegetation_is_judged_on_reflectance():
    white = np.array([1, 3000, 1, 4000, 1])
    np.save("white.npy", white)
    red, infrared = (CUBE / white)[..., [1, 3]].reshape(-1, 2).T
    dataset = load("leaf.hdr", white="white.npy", vegetation=0.1, labelled=False)
    green = np.flatnonzero((infrared - red) / (infrared + red) >= 0.1)
    assert dataset.samples.tolist() == green.tolist()
    assert f"Left out {24 - len(green)} pixels with an NDVI below 0.1." in dataset.notes


def test_bad_bands_dead_bands_and_missing_pixels_are_left_out():
    values = CUBE.copy()
    values[1, 2] = 9
    save_envi("leaf.hdr", values, {"bbl": [1, 1, 0, 1, 1], "data ignore value": 9})
    np.save("white.npy", [1, 1, 1, 1, 0])
    dataset = load("leaf.hdr", white="white.npy", labelled=False)
    assert dataset.axis.tolist() == [550, 670, 800]
    assert "Left out 1 sample with too many empty cells: pixel (1, 2)." in dataset.notes


def test_a_manifest_labels_whole_cubes_which_are_the_groups(save):
    save_envi("other.hdr", CUBE[:2] + 1)
    np.save("half.npy", np.full(5, 0.5))
    np.save("one.npy", np.ones(5))
    text = "path,label,mask,white\nleaf.hdr,dry,labels.npy,\nother.hdr,wet,,half.npy\n"
    dataset = load(save(text), white="one.npy")
    assert dataset.classes == {"dry": 13, "wet": 12}
    assert dataset.groups.tolist() == ["leaf.hdr"] * 13 + ["other.hdr"] * 12
    pixels = np.concatenate([CUBE, 2 * (CUBE[:2] + 1)]).reshape(-1, 5)
    np.testing.assert_array_equal(dataset.X, pixels[dataset.samples])


def test_a_manifest_takes_classes_from_masks_and_groups_from_a_sampling_unit(save):
    for name in "abc":
        np.save(f"{name}.npy", CUBE)
        np.save(f"{name}_mask.npy", MASK)
    dataset = load(save("path,plant\na.npy,P1\nb.npy,P1\nc.npy,P2\n"))
    assert dataset.classes == {"1": 21, "2": 18}
    assert dataset.groups.tolist() == ["P1"] * 26 + ["P2"] * 13


def test_cubes_of_a_manifest_must_be_alike(save, refusal):
    np.save("bare.npy", CUBE)
    assert "5 bands without wavelengths" in refusal(save("path,label\nleaf.hdr,a\nbare.npy,b\n"))
    assert "a cube has (rows" in refusal(save("path,label\nleaf.hdr,a\nlabels.npy,b\n"))


@pytest.mark.parametrize(
    ("options", "other", "cause"),
    [
        ({"mask": "x.npy"}, MASK.T, "x.npy has shape (6, 4), and leaf.hdr has 4 rows"),
        ({"mask": "x.npy"}, MASK * 0, "labels no pixel"),
        ({"mask": "x.npy"}, MASK / 3, "is continuous"),
        ({"mask": "y.npy"}, MASK, "no file y.npy"),
        ({"white": "x.npy"}, np.ones(4), "has 4 bands, and leaf.hdr has 5"),
        ({"dark": "x.npy"}, np.ones(5), "Pass --white"),
        ({"patch": 0}, MASK, "from 1, not 0"),
        ({"patch": 5}, MASK, "24 pixels outside whole patches"),
        ({"vegetation": 40}, MASK, "from -1 to 1"),
    ],
)
def test_bad_options(options, other, cause, refusal):
    np.save("x.npy", other)
    assert cause in refusal("leaf.hdr", **options)


def test_vegetation_needs_wavelengths(refusal):
    np.save("leaf.npy", CUBE)
    assert "needs bands near 670 and 800 nm" in refusal("leaf.npy", vegetation=0.4)


def test_damaged_files_are_named(tmp_path, refusal):
    header, data = tmp_path / "leaf.hdr", tmp_path / "leaf.img"
    text = header.read_text()
    header.write_text(text.replace("byte order = 0", ""))
    assert load(header, labelled=False).X[0].tolist() == CUBE[0, 0].tolist()
    header.write_text(text.replace("lines = 4", ""))
    assert 'leaf.hdr is cut short, corrupt or not an ENVI header (it has no "l' in refusal(header)
    header.write_text(text)
    data.write_bytes(data.read_bytes()[:-2])
    assert "leaf.img has 238 bytes where its header describes 240" in refusal(header)
    data.unlink()
    assert "has no data file" in refusal(header)
    np.save(bare := tmp_path / "leaf.npy", CUBE)
    bare.write_bytes(bare.read_bytes()[:-2])
    assert "leaf.npy is cut short" in refusal(bare)


def test_the_limit_counts_what_is_taken_from_a_cube(refusal, monkeypatch):
    monkeypatch.setattr(sampling, "MAX_CELLS", 100)
    assert "Average pixels with --patch" in refusal("leaf.hdr")
    assert len(load("leaf.hdr", patch=2, labelled=False).X) == 6
    monkeypatch.setattr(sampling, "MAX_PIXELS", 20)
    assert "limit of 20 pixels" in refusal("leaf.hdr", patch=2)


@pytest.mark.parametrize("alike", [True, False])
def test_scattered_points_of_a_field_are_one_group_but_separate_seeds_are_not(alike):
    rng, (rows, columns) = np.random.default_rng(0), np.indices((48, 48))
    field = rows // 16 * 3 + columns // 16
    picked = (rows % 16 < 10) & (columns % 16 < 10) & (rows % 2 + columns % 2 == 0)
    np.save("field.npy", alike * rng.normal(size=(9, 12))[field] + rng.normal(0, 0.3, (48, 48, 12)))
    np.save("points.npy", np.where(picked, 1 + field % 2, 0))
    groups = load("field.npy", mask="points.npy").groups
    assert same_division(groups, field[picked] if alike else np.arange(picked.sum()))


def test_squares_that_tile_a_field_are_one_group():
    rng, (rows, columns) = np.random.default_rng(0), np.indices((90, 90))
    field = rows // 30 * 3 + columns // 30
    picked = (
        (np.maximum(rows % 30, columns % 30) < 21) & (rows % 30 % 7 < 6) & (columns % 30 % 7 < 6)
    )
    np.save("field.npy", rng.normal(size=(9, 12))[field] + rng.normal(0, 0.3, (90, 90, 12)))
    np.save("squares.npy", np.where(picked, 1 + field % 2, 0))
    assert same_division(load("field.npy", mask="squares.npy").groups, field[picked])


def test_one_reflectance_stored_three_ways_reads_alike():
    save_envi("scaled.hdr", CUBE, {"reflectance scale factor": 4096})
    save_envi(
        "gains.hdr",
        CUBE - 64,
        {"data gain values": [2**-12] * 5, "data offset values": [2**-6] * 5},
    )
    for name in ("scaled.hdr", "gains.hdr"):
        np.testing.assert_array_equal(load(name, labelled=False).X, CUBE.reshape(-1, 5) / 4096)


@pytest.mark.parametrize("name", ["a.dat", "a.hyspex", "a"])
def test_envi_data_with_any_ending_padding_and_a_careless_header(name):
    extra = "description = {at 21°}\nbbl = {1, 1, 1, 1, 1,}\n".encode("cp1252")
    Path("a.hdr").write_bytes(Path("leaf.hdr").read_bytes() + extra)
    Path(name).write_bytes(Path("leaf.img").read_bytes() + bytes(7))
    np.testing.assert_array_equal(load(name, labelled=False).X, CUBE.reshape(-1, 5))


@pytest.mark.parametrize(
    ("order", "planes"), [((0, 1, 2), "contig"), ((2, 0, 1), "separate"), ((2, 0, 1), None)]
)
def test_a_tiff_of_many_bands_is_a_cube(order, planes):
    tifffile.imwrite("a.tif", CUBE.transpose(order), photometric="minisblack", planarconfig=planes)
    np.testing.assert_array_equal(load("a.tif", mask="labels.npy").X, CUBE[MASK > 0])
