import subprocess
import sys
import zipfile

import h5py
import numpy as np
import pandas as pd
import pytest
import xlsxwriter
from hypothesis import given, settings, strategies as st
from scipy.io import savemat

from leafboard_datasets import load
from leafboard_datasets.core import limits


def save_workbook(path, sheets, corner=(0, 0), hidden=()):
    with xlsxwriter.Workbook(path) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for i, row in enumerate(rows):
                for j, cell in enumerate(row):
                    error = ("=1/0", None, cell) if cell == "#DIV/0!" else (cell,)
                    sheet.write(corner[0] + i, corner[1] + j, *error)
            if name in hidden:
                sheet.hide()
    return path


def rows_of(frame):
    return [list(frame), *frame.to_numpy().tolist()]


def arrays_of(frame):
    bands = frame.select_dtypes(float)
    facts = {name: frame[name].to_numpy(str) for name in frame if name not in bands}
    return {"X": bands.to_numpy(), "wavelengths": bands.columns.to_numpy(float), **facts}


def in_columns(arrays):
    return arrays | {"X": arrays["X"].T}


def as_cells(arrays):
    return {n: a.astype(object) if a.dtype.kind == "U" else a for n, a in arrays.items()}


FORMS = {
    "a.csv": lambda path, f: f.to_csv(path, index=False),
    "a.tsv.gz": lambda path, f: f.to_csv(path, sep="\t", decimal=","),
    "a.xlsx": lambda path, f: save_workbook(path, {"S": rows_of(f)}),
    "titled.xlsx": lambda path, f: save_workbook(path, {"S": [["June"], *rows_of(f)]}, (2, 1)),
    "columns.xlsx": lambda path, f: save_workbook(path, {"S": zip(*rows_of(f), strict=True)}),
    "a.parquet": lambda path, f: f.rename(columns=str).to_parquet(path),
    "indexed.parquet": lambda path, f: f.rename(columns=str).set_index("label").to_parquet(path),
    "a.npz": lambda path, f: np.savez(path, **arrays_of(f)),
    "columns.npz": lambda path, f: np.savez_compressed(path, **in_columns(arrays_of(f))),
    "a.mat": lambda path, f: savemat(path, arrays_of(f)),
    "cells.mat": lambda path, f: savemat(path, as_cells(arrays_of(f)), oned_as="column"),
    "struct.mat": lambda path, f: savemat(path, {"leaves": in_columns(arrays_of(f))}),
}


@settings(derandomize=True, max_examples=15, deadline=None, database=None)
@given(
    seed=st.integers(0, 99),
    bands=st.sampled_from([3, 8, 30]),
    scale=st.sampled_from([1e-6, 1, 5000]),
    labels=st.sampled_from([["30°C", "NA", "01"], ["1", "2", "10"]]),
    descending=st.booleans(),
)
def test_every_form_gives_one_fingerprint(tmp_path_factory, seed, bands, scale, labels, descending):
    # A workbook keeps 15 digits.
    X = np.char.mod("%.15g", np.random.default_rng(seed).normal(scale, scale, (12, bands)))
    frame = pd.DataFrame(X.astype(float), columns=400 + 2.5 * np.arange(bands))
    roles = pd.DataFrame({"label": labels * 4, "plant": np.repeat(list("wxyz"), 3)})
    expected = load(frame, label=roles["label"], group=roles["plant"]).fingerprint
    frame = pd.concat([roles, frame.iloc[:, ::-1] if descending else frame], axis=1)
    for name, write in FORMS.items():
        write(path := tmp_path_factory.getbasetemp() / name, frame)
        assert load(path).fingerprint == expected, name


@pytest.mark.parametrize("name", ["a.xlsx", "a.parquet", "a.npz", "a.mat"])
def test_a_damaged_or_oversized_file_is_named(name, spectra, tmp_path, refusal, monkeypatch):
    FORMS[name](path := tmp_path / name, spectra)
    with monkeypatch.context() as patched:
        patched.setattr(limits, "MAX_CELLS", 100)
        assert "more than the limit of 100 cells" in refusal(path)
    whole = path.read_bytes()
    for damaged in (whole[: len(whole) // 2], b"", b"label,400\n" * 50):
        path.write_bytes(damaged)
        assert f"{name} is cut short, corrupt" in refusal(path)


def test_an_archive_is_measured_unpacked(tmp_path, refusal, monkeypatch):
    np.savez_compressed(path := tmp_path / "a.npz", X=np.zeros((100, 100)))
    monkeypatch.setattr(limits, "MAX_BYTES", 10 * path.stat().st_size)
    assert "more than the limit" in refusal(path)


def test_a_stray_cell_in_the_far_corner_is_refused_unread(spectra, tmp_path, refusal):
    small = save_workbook(tmp_path / "small.xlsx", {"S": rows_of(spectra)})
    with zipfile.ZipFile(small) as old, zipfile.ZipFile(tmp_path / "far.xlsx", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"A1:U13"', b'"A1:XFD1048576"'))
    assert "reaches to XFD1048576" in refusal(tmp_path / "far.xlsx")


def test_the_sheet_is_found_or_asked_for(spectra, tmp_path, refusal):
    sheets = {"Notes": [["Scans", 12]], "Empty": [], "June": rows_of(spectra)}
    sheets["July"] = rows_of(spectra[:6])
    dataset = load(save_workbook(tmp_path / "one.xlsx", sheets, hidden=["July"]))
    assert 'Read the sheet "June", and not Notes, Empty and July.' in dataset.notes
    path = save_workbook(tmp_path / "two.xlsx", sheets)
    assert '"June" and "July". Choose one with --sheet' in refusal(path)
    assert len(load(path, sheet="july").X) == 6
    assert 'Did you mean "July"?' in refusal(path, sheet="Jully")
    assert 'sheet "Empty" has no rows of numbers' in refusal(path, sheet="Empty")


def test_a_formula_error_is_placed_as_the_spreadsheet_shows_it(spectra, tmp_path, refusal):
    rows = rows_of(spectra)
    rows[3][6] = "#DIV/0!"
    path = save_workbook(tmp_path / "a.xlsx", {"S": rows}, corner=(2, 1))
    assert 'a.xlsx, row 6, column "450": "#DIV/0!"' in refusal(path)


def test_variables_under_the_names_of_scikit_learn(tmp_path, refusal):
    X, y, groups = np.arange(12, dtype=">f4").reshape(4, 3), [0, 1, 0, 1], [7, 7, 8, 8]
    np.savez(path := tmp_path / "a.npz", data=X, y=y, groups=groups, seed=3)
    dataset = load(path)
    assert dataset.fingerprint == load(X, label=y, group=groups).fingerprint
    assert "Left out these variables: seed ()." in dataset.notes
    np.save(tmp_path / "a.npy", X)
    assert load(tmp_path / "a.npy", label=y, group=groups).fingerprint == dataset.fingerprint
    np.savez(path, raw=X, smooth=X + 1, y=y)
    assert "raw (4, 3) and smooth (4, 3). Choose one with --sheet" in refusal(path)
    assert load(path, sheet="smooth").X[0, 0] == 1


@pytest.mark.parametrize(
    ("arrays", "cause"),
    [
        ({"y": [1, 2]}, '"y" has shape (2,), which does not fit'),
        ({"wl": [1, 2]}, "one value for each band"),
        ({"wl": [1, np.nan, 3]}, "gap in its axis"),
        ({"X": np.ones(4)}, "no array of real numbers"),
        ({"y": np.array(list("abab"), dtype=object)}, '"y" as pickled objects'),
    ],
)
def test_variables_that_cannot_be_used(arrays, cause, tmp_path, refusal):
    np.savez(path := tmp_path / "a.npz", **{"X": np.ones((4, 3))} | arrays)
    assert cause in refusal(path)


def test_matlab_7_3(tmp_path, refusal, monkeypatch):
    X, y = np.random.default_rng(0).random((4, 3)), np.array([[1.0, 2, 1, 2]])
    with h5py.File(path := tmp_path / "a.mat", "w", userblock_size=512) as file:
        for name, values in {"X": X, "y": y}.items():
            file.create_dataset(name, data=values.T).attrs["MATLAB_class"] = np.bytes_("double")
    with path.open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")
    assert load(path).fingerprint == load(X, label=y[0]).fingerprint
    monkeypatch.setattr(limits, "MAX_CELLS", 15)
    assert "limit of 15 cells" in refusal(path)


@pytest.mark.parametrize("option", [{"sheet": "S"}, {"patch": 3}, {"white": "white.hdr"}])
def test_an_option_without_a_use_is_refused(option, spectra, save, refusal):
    for source in (spectra, save(spectra), "indian-pines"):
        assert f"--{next(iter(option))} is for" in refusal(source, **option)


def test_reading_a_csv_imports_no_other_reader(spectra, save):
    code = "import sys, leafboard_datasets as d; d.load(sys.argv[1]); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code, save(spectra)], text=True).split()
    readers = "python_calamine pymatreader h5py spectral pooch jcamp spc_io brukeropus PIL scipy"
    assert not set(readers.split()) & set(loaded)
