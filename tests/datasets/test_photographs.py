"""Photographs, as cameras and editors save them."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
import tifffile
from PIL import Image

import simulated
from leafboard_datasets import DataError, load

# Smooth, so that lossy formats keep it, and unlike any flip of itself.
RAMP = np.stack([*np.meshgrid(np.arange(60) * 4, np.arange(40) * 6), np.full((40, 60), 90)], 2)
RAMP = RAMP.astype(np.uint8)
GREY = np.repeat(RAMP[..., :1], 3, axis=2)


@pytest.fixture
def folder(tmp_path):
    return simulated.photographs(tmp_path / "leaves", per_class=2)


def pixels(path):
    return np.asarray(load(path, labelled=False).photos[0]).astype(int)


@pytest.mark.parametrize(
    ("name", "image", "options", "expected"),
    [
        ("a.JPG", Image.fromarray(RAMP), {"quality": 95}, RAMP),
        ("cmyk.jpg", Image.fromarray(RAMP).convert("CMYK"), {"quality": 95}, RAMP),
        ("a.webp", Image.fromarray(RAMP), {"lossless": True}, RAMP),
        ("a.bmp", Image.fromarray(RAMP), {}, RAMP),
        ("really-png.jpg", Image.fromarray(RAMP), {"format": "PNG"}, RAMP),
        ("opaque.png", Image.fromarray(RAMP).convert("RGBA"), {}, RAMP),
        ("grey.png", Image.fromarray(GREY[..., 0]), {}, GREY),
        ("palette.gif", Image.fromarray(GREY[..., 0]), {}, GREY),
        ("16.png", Image.fromarray(GREY[..., 0].astype("u2") * 257), {}, GREY),
        ("16.tif", Image.fromarray(GREY[..., 0].astype("u2") * 257), {}, GREY),
        ("12.png", Image.fromarray(GREY[..., 0].astype("u2") * 16), {}, GREY),
        ("32.tif", Image.fromarray(GREY[..., 0].astype("i4")), {}, GREY),
        ("float.tif", Image.fromarray(GREY[..., 0].astype("f4") / 255), {}, GREY),
    ],
)
def test_every_way_of_saving_gives_the_same_pixels(name, image, options, expected, tmp_path):
    image.save(tmp_path / name, **options)
    assert np.abs(pixels(tmp_path / name) - expected).mean() < 2


@pytest.mark.parametrize(
    ("orientation", "stored"),
    [(3, RAMP[::-1, ::-1]), (5, RAMP.swapaxes(0, 1)), (6, np.rot90(RAMP)), (8, np.rot90(RAMP, 3))],
)
def test_a_turned_camera_gives_an_upright_picture(orientation, stored, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = orientation
    Image.fromarray(stored).save(tmp_path / "a.jpg", exif=exif, quality=95)
    assert np.abs(pixels(tmp_path / "a.jpg") - RAMP).mean() < 2


def test_what_transparency_hides_stays_hidden(tmp_path):
    Image.fromarray(np.dstack([RAMP, 0 * RAMP[..., 0]])).save(tmp_path / "a.png")
    assert (pixels(tmp_path / "a.png") == 255).all()


def test_real_awkward_files(shared):
    photos = {p.name: p for p in load(shared / "images/awkward", labelled=False).photos}
    upright, turned = (np.asarray(replace(photos[f"Landscape_{n}.jpg"], side=64)) for n in (1, 6))
    assert np.abs(upright.astype(int) - turned).mean() < 5
    assert {np.asarray(photo).shape[2] for photo in photos.values()} == {3}


def test_strays_are_left_out_and_a_photograph_needs_no_suffix(folder):
    clean = load(folder)
    (folder / "rust/1.png").rename(folder / "rust/1")
    for stray in (".DS_Store", "rust/._0.png", "rust/Thumbs.db", "wilt/notes.txt", "z.7z.001"):
        (folder / stray).write_text("not a picture")
    shutil.copy(folder / "rust/0.png", folder / "rust/0_mask.png")
    shutil.copytree(folder / "healthy", folder / "wilt/masks")
    (folder / "healthy/1.png").rename(folder / os.fsdecode(b"healthy/caf\xe9.png"))
    dataset = load(folder)
    assert dataset.fingerprint == clean.fingerprint
    assert dataset.classes == {"healthy": 2, "rust": 2, "wilt": 2}
    assert "Left out 5 files other than photographs" in dataset.notes[1]


def test_every_corrupt_file_is_named(folder):
    Image.fromarray(np.tile(RAMP, (9, 9, 1))).save(cut := folder / "rust/cut.jpg")
    cut.write_bytes(cut.read_bytes()[:-2000])
    (folder / "wilt/empty.png").touch()
    (folder / "wilt/phone.HEIC").write_bytes(b"\0\0\0\x18ftypheic")
    Image.fromarray(RAMP).save(folder / "wilt/stack.tif", append_images=[Image.fromarray(RAMP)])
    with pytest.raises(DataError, match=r"(?s)4 photographs.*cut\.jpg.*empty.*phone.*2 pages"):
        load(folder)


def test_a_picture_past_the_limit_is_refused(folder, monkeypatch):
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 100)
    with pytest.raises(DataError, match="past the limit"):
        load(folder)


def test_folders_give_the_split_and_the_groups(tmp_path):
    for seed, part in enumerate(["Train", "val", "test_images"]):
        simulated.photographs(tmp_path / part, 1, seed)
    assert load(tmp_path).summary()["split"] == ["test", "train", "validation"]
    shutil.copytree(tmp_path / "val/rust", tmp_path / "Train/rust/plant 7")
    assert "plant 7" in load(tmp_path).groups
    shutil.copytree(tmp_path / "val/rust", tmp_path / "previews")
    with pytest.raises(DataError, match="beside them previews"):
        load(tmp_path)


def test_a_split_may_lie_within_each_class(folder):
    for file in list(folder.glob("*/*")):
        (inner := file.parent / ["train", "test"][int(file.stem)] / "images").mkdir(parents=True)
        file.rename(inner / file.name)
    dataset = load(folder)
    assert (dataset.split.tolist(), dataset.groups) == (["test", "train"] * 3, None)


@pytest.mark.parametrize("header", ["path", "File name", "image", "image_path"])
def test_a_manifest_gives_labels_and_groups(header, folder):
    rows = [f"{c}\\{n}.png,{c},{2 * i + n}" for i, c in enumerate(["rust", "wilt"]) for n in (0, 1)]
    (folder / "list.csv").write_text("\n".join([f"{header},disease,orchard", *rows]))
    dataset = load(folder / "list.csv", label="disease", group="orchard", classes=["wilt"])
    assert dataset.groups.tolist() == ["2", "3"]
    assert [photo.path for photo in dataset.photos] == sorted(folder.glob("wilt/*"))


def test_measurements_are_the_data_unless_a_column_is_called_path(folder):
    rows = ",label,area\nrust/0.png,rust,1.5\nwilt/0.png,wilt,2.5"
    for header in ("file", "path"):
        (folder / f"{header}.csv").write_text(header + rows)
    assert 'call that column "path"' in load(folder / "file.csv").notes[1]
    assert len(load(folder / "path.csv").photos) == 2
    assert load(folder / "path.csv", bands="area:area").features == ("area",)


def test_the_fingerprint_follows_the_content(folder):
    before = load(folder)
    Image.fromarray(RAMP).save(folder / "rust/0.png")
    assert load(folder).fingerprint != before.fingerprint
    with pytest.raises(DataError, match="has changed since it was loaded"):
        np.asarray(before.photos[2])


def test_deep_photographs_share_one_white(tmp_path):
    for name, peak in {"a": 4000, "b": 4200}.items():
        tifffile.imwrite(tmp_path / f"{name}.tif", np.full((8, 8), peak, np.uint16))
    dim, bright = load(tmp_path, labelled=False).photos
    assert [np.asarray(photo).max() for photo in (dim, bright)] == [16, 16]
    assert dim.identity != dim.with_white(4095).identity


@pytest.mark.parametrize(
    ("values", "options"),
    [
        (RAMP.astype(np.uint16) * 16, {"photometric": "rgb", "compression": "lzw"}),
        (np.dstack([RAMP, RAMP[..., 0] // 2 + 9]), {"photometric": "rgb"}),
        (np.moveaxis(RAMP, 2, 0), {"photometric": "minisblack", "planarconfig": "separate"}),
    ],
    ids=["12 bits", "near infrared", "planes"],
)
def test_a_scientific_tiff_gives_its_colours(values, options, tmp_path):
    tifffile.imwrite(tmp_path / "a.tif", values, **options)
    [photo] = load(tmp_path, labelled=False).photos
    assert np.abs(np.asarray(photo).astype(int) - RAMP).max() <= 1


@pytest.mark.parametrize("ending", [".png", ""])
def test_a_competitions_list_has_bare_names_and_a_column_for_each_class(ending, tmp_path):
    (tmp_path / "images").mkdir()
    for number in range(3):
        Image.fromarray(RAMP + number).save(tmp_path / f"images/t{number}.png")
    (tmp_path / "a.csv").write_text(
        f"image_id,dry,wet\nt0{ending},1,0\nt1{ending},0,1\nt2{ending},1,1\n"
    )
    assert load(tmp_path / "a.csv").labels.tolist() == ["dry", "wet", "dry + wet"]
