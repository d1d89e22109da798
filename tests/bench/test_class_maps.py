"""`predict` on a simulated cube."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.io import loadmat
from spectral.io import envi

import simulated
from leafboard import StudyError, fit
from leafboard_datasets import load
from leafboard_datasets.readers.cubes import strips

NAMES = {"healthy": "_fine", "rust": "rust, $early^{$}", "wilt": "=wilt\nlate"}
AXIS = 400 + 15 * np.arange(32)
CUBE = simulated.spectra(rows=7 * 12, effect=6, seed=1)[0].reshape(7, 12, 32).astype(np.float32)
# The cube has three stripes, and the classes are numbered in the order of their names.
STRIPES = np.tile(np.repeat([2, 3, 1], 4), (7, 1))
PLACE = ["UTM", "1", "1", "500000", "4500000", "20", "20", "16", "North"]


@pytest.fixture(scope="module")
def model():
    table = simulated.table(effect=6).replace({"label": NAMES})
    return fit(table.set_axis(["label", "group", *AXIS], axis=1), model="pls-da")


@pytest.fixture(autouse=True)
def small_strips(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(strips, "_CELLS_AT_ONCE", 2 * 12 * 32)


def save(values, name="scene.hdr", **header):
    envi.save_image(name, values, interleave="bsq", metadata={"wavelength": AXIS, **header})
    return name


def test_the_map_opens_in_spectral_and_the_picture_shows_it(model):
    values = CUBE.copy()
    values[0, 0], values[6, 11] = -1, 5
    scene = save(values, **{"data ignore value": -1, "map info": PLACE})
    np.save("scene_gt.npy", STRIPES == 1)  # A mask beside the cube limits only the training.
    table = model.predict(scene, out="scene.csv")
    assert table.loc[table["far"], ["sample", "row", "column"]].to_numpy().tolist() == [[83, 6, 11]]

    image = envi.open("scene-map.hdr")
    classes, expected = image.read_band(0), STRIPES.copy()
    expected[0, 0], expected[6, 11] = 0, classes[6, 11]
    np.testing.assert_array_equal(classes, expected)
    names = ["Unclassified", "=wilt late", "_fine", "rust; $early^($)"]
    assert (image.metadata["class names"], image.metadata["map info"]) == (names, PLACE)

    picture = np.asarray(Image.open("scene-map.png").convert("RGB"))
    colours = np.array(image.metadata["class lookup"], int).reshape(-1, 3)[1:]
    places = [np.nonzero((picture == colour).all(axis=2))[1] for colour in colours]
    assert np.argsort([np.median(x) for x in places]).tolist() == [1, 2, 0]
    assert max(x.min() for x in places) < np.quantile(places[1], 0.05)  # Each is in the legend.


def test_the_built_in_pixels_map_indian_pines_whose_bands_are_unnamed(shared):
    table = fit("indian-pines", model="svm").predict(shared / "cubes" / "indian_pines.mat")
    truth = loadmat(shared / "cubes" / "indian_pines_gt.mat")["indian_pines_gt"].ravel()
    assert (table["predicted"][truth == 14] == "Woods").mean() > 0.95
    assert table["far"][np.isin(truth, [2, 3, 5, 6, 10, 11, 12, 14])].mean() < 0.01


def test_strips_give_the_samples_that_training_would_take(model):
    white = np.linspace(900, 1100, 32)
    np.save("white.npy", white)
    np.save("mask.npy", np.where(np.arange(7)[:, None] < 2, 0, STRIPES))
    how = {"white": "white.npy", "mask": "mask.npy", "patch": 2, "vegetation": 0}
    table = model.predict(save(CUBE * white), **how).set_index("sample")
    expected = model.predict(load("scene.hdr", **how)).set_index("sample")
    assert 0 < len(expected) < 12
    assert table.dropna(subset="predicted").index.tolist() == expected.index.tolist()
    assert len(table) == 3 * 6
    got, wanted = (t.filter(like="score_").dropna() for t in (table, expected))
    np.testing.assert_allclose(got, wanted, atol=1e-6)


@pytest.mark.parametrize("order", "CF")
def test_an_array_is_a_cube_and_a_mapped_one_keeps_its_changes(model, order):
    np.save("scene.npy", np.zeros_like(CUBE, order=order))
    mapped = np.load("scene.npy", mmap_mode="c")
    mapped[:] = CUBE
    codes = model.predict(mapped)["predicted"].cat.codes.to_numpy()
    np.testing.assert_array_equal(codes.reshape(7, 12) + 1, STRIPES)


def test_numbered_bands_are_chosen_as_in_training():
    np.save("scene.npy", CUBE)
    np.save("scene_gt.npy", STRIPES)
    table = fit("scene.npy", model="pls-da", bands="3:30").predict("scene.npy", bands="3:30")
    assert table["predicted"].tolist() == STRIPES.ravel().tolist()


@pytest.mark.parametrize("name", ["p-map.png", "p-map.hdr", "p-map.img"])
def test_a_map_never_replaces_anothers_file(model, name):
    Path(name).write_text("mine")
    with pytest.raises(StudyError, match=f"{name} exists"):
        model.predict(CUBE, out="p.csv")
    assert [path.name for path in Path().iterdir()] == [name]
