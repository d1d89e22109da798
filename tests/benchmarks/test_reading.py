"""Loading beside plain pandas, on simulated spectra: a file for each, and a long table."""

import numpy as np
import pandas as pd
import pytest

import simulated
from leafboard_datasets import load


@pytest.fixture(scope="module")
def scans(tmp_path_factory):
    folder, (X, y, _) = tmp_path_factory.mktemp("scans"), simulated.spectra(10_000, 1000)
    for number, (values, label) in enumerate(zip(X, y, strict=True)):
        (folder / label).mkdir(exist_ok=True)
        lines = (f"{400 + band}\t{value:.6f}\n" for band, value in enumerate(values.tolist()))
        (folder / label / f"{number}.txt").write_text("Wavelength\tReflectance\n" + "".join(lines))
    return folder


@pytest.fixture(scope="module")
def long_table(tmp_path_factory):
    path, frame = (
        tmp_path_factory.mktemp("long") / "a.csv",
        simulated.table(rows=10_000, bands=1000),
    )
    rows = frame.round(6).rename_axis("scan").reset_index()
    rows.melt(["scan", "label", "group"], var_name="nm").to_csv(path, index=False)
    return path


@pytest.mark.parametrize("name", ["leafboard", "pandas"])
def test_text_files(timed, scans, name):
    def loop():
        return np.array([pd.read_csv(path, sep="\t")["Reflectance"] for path in scans.glob("*/*")])

    work = loop if name == "pandas" else lambda: load(scans).X
    assert timed("10,000 text files: seconds", name, work, 2, warm=False).shape == (10_000, 1000)


@pytest.mark.parametrize("name", ["leafboard", "pandas"])
def test_long_table(timed, long_table, name):
    def pivot():
        return pd.read_csv(long_table).pivot(index=["scan", "label", "group"], columns="nm")

    work = pivot if name == "pandas" else lambda: load(long_table).X
    assert timed("10 million rows: seconds", name, work, 2, warm=False).shape == (10_000, 1000)
