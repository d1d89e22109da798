import csv
import gzip

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

from leafboard_datasets import load
from leafboard_datasets.core import limits
from leafboard_datasets.readers.text import delimited


def text_of(frame, **options):
    return frame.to_csv(**{"index": False, "lineterminator": "\n"} | options)


def with_line(frame, at, line):
    lines = text_of(frame).splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]]) + "\n"


def orange(frame):
    return with_line(frame, 1, "d" + ",c" * 20 + "\nclass").replace("label", "type")


FORMS = {
    "title": lambda f: "Trial 7; greenhouse, 2024\n\n" + text_of(f),
    "export details": lambda f: "Instrument,ASD\nScans,10,20,30\n" * 20 + text_of(f),
    "padded title": lambda f: "Leaves" + "," * 20 + "\n" + text_of(f),
    "separator line": lambda f: "sep=;\n" + text_of(f, sep=";"),
    "names above names": lambda f: "info" + ",reflectance" * 20 + "\n" + text_of(f),
    "units": lambda f: with_line(f, 1, "-" + ",%" * 20),
    "blank rows": lambda f: with_line(f, 3, "\n  \n" + "," * 20) + "\n,,,\n",
    "final separator": lambda f: text_of(f).replace("\n", ",\n"),
    "final separator in the header": lambda f: text_of(f).replace("\n", ",\n", 1),
    "final separator in the data": lambda f: (
        text_of(f).replace("\n", ",\n").replace(",\n", "\n", 1)
    ),
    "spaces": lambda f: text_of(f).replace(",", " , "),
    "separated by spaces": lambda f: text_of(f, sep=" "),
    "quoted decimal commas": lambda f: text_of(f, decimal=","),
    "R row names": lambda f: text_of(f, index=True, index_label=False),
    "capitals": lambda f: text_of(f).replace("label", " LABEL "),
    "decomposed accent": lambda f: text_of(f).replace("é", "e\u0301", 1),
    "remarks": lambda f: text_of(f.assign(remark='wet; torn,\n5" long')),
    "orange": orange,
    "in columns": lambda f: text_of(f.T, index=True, header=False),
    "in numbered columns": lambda f: text_of(f.T, index=True),
    "in columns under a title": lambda f: (
        "Leaves\n" + text_of(f.T, index=True, header=False).replace("label", "Wavelength (nm)")
    ),
}


@pytest.mark.parametrize("form", FORMS)
def test_an_ordinary_form_gives_the_clean_dataset(form, spectra, save):
    dataset = load(save(FORMS[form](spectra)))
    assert dataset.fingerprint == load(spectra).fingerprint
    np.testing.assert_array_equal(dataset.X, spectra.iloc[:, 1:])
    assert dataset.samples.tolist() == list(range(12))


@settings(derandomize=True, max_examples=120, deadline=None, database=None)
@given(
    seed=st.integers(0, 99),
    bands=st.sampled_from([3, 8, 30]),
    scale=st.sampled_from([1e-6, 1, 100, 5000]),
    marks=st.sampled_from([",.", ";.", ";,", "\t.", "\t,", "|."]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    header=st.sampled_from(["{}", "X{}", "Wave_{}", "{} nm", "nm{}", "{} cm-1"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    changes=st.sets(st.sampled_from(["title", "index", "descending", "gzip", "transposed"])),
)
def test_forms_combine(
    tmp_path_factory, seed, bands, scale, marks, encoding, line_end, header, quoting, changes
):
    X = np.random.default_rng(seed).normal(scale, scale, (9, bands))
    axis = 400 + 2.5 * np.arange(bands)
    labels = ["30°C", "NA", "01"] * 3
    rows = [
        ["label", *(header.format(band).replace(".", marks[1]) for band in axis)],
        *([y, *(str(v).replace(".", marks[1]) for v in x)] for y, x in zip(labels, X, strict=True)),
    ]
    frame = pd.DataFrame(rows)
    frame = frame[[0, *range(bands, 0, -1)]] if "descending" in changes else frame
    if "transposed" in changes:
        frame = frame.T
    elif "index" in changes:
        frame.insert(0, "index", ["", *range(9)])
    text = text_of(frame, header=False, sep=marks[0], quoting=quoting, lineterminator=line_end)
    data = (f"Leaves, June{line_end}" * ("title" in changes) + text).encode(encoding)
    path = tmp_path_factory.getbasetemp() / "combined.csv"
    path.write_bytes(gzip.compress(data) if "gzip" in changes else data)
    assert load(path).fingerprint == load(pd.DataFrame(X, columns=axis), label=labels).fingerprint


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_an_accent_after_a_long_stretch_of_ascii(encoding, spectra, save):
    frame = pd.concat([spectra] * 80).assign(label=["dry"] * 958 + ["Größe"] * 2)
    dataset = load(save(text_of(frame).encode(encoding)))
    assert dataset.classes == {"dry": 958, "Größe": 2}
    assert ("Windows-1252" in dataset.notes[-1]) == (encoding == "cp1252")


def test_blocks_join_and_keep_row_numbers(spectra, save, refusal, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK", 600)
    frame = spectra.assign(remark="two\nlines").astype(object)
    frame.loc[5, "450"] = f" {frame.loc[5, '450']}\xa0"
    assert load(save(text_of(frame) + " \n" * 900)).fingerprint == load(spectra).fingerprint
    frame.loc[10, "450"] = "#DIV/0!"
    spaced = text_of(frame).replace("\ndry", "\n \n\ndry", 1)
    assert 'leaves.csv, row 14, column "450": "#DIV/0!"' in refusal(save(spaced))


def test_a_bad_cell_among_spectra_in_columns_is_placed_as_in_the_file(spectra, save, refusal):
    frame = spectra.astype(object)
    frame.loc[2, "450"] = "oops"
    assert 'column 4, row "450"' in refusal(save(FORMS["in columns"](frame)))


def test_ids_under_a_corner_called_wavelength_are_not_an_axis(spectra, save):
    frame = spectra.drop(columns="label").rename_axis("wavelength")
    assert load(save(text_of(frame, index=True)), labelled=False).X.shape == (12, 20)


def test_a_comma_that_may_mark_thousands_is_refused(save, refusal):
    text = "label;400;410;420\na;987;1,234;2,345\nb;950;1,300;2,100\n"
    assert '"1,234" is not a finite number' in refusal(save(text))
    assert load(save(text.replace("987", "0,987"))).X[0].tolist() == [0.987, 1.234, 2.345]


BROKEN = {
    "is empty": lambda f: "\n",
    "no rows of data": lambda f: text_of(f[:0]),
    "row 1 looks like a spectrum": lambda f: text_of(f, header=False),
    "row 13 has 16 cells where the table has 21": lambda f: text_of(f).rsplit(",", 5)[0],
    "row 5 has 22 cells": lambda f: with_line(f, 4, "dry, old" + ",0.5" * 20),
    "row 4 opens a quote": lambda f: text_of(f).replace("dry", '"dry', 2),
    '"label" starts the header again': lambda f: text_of(f) * 2,
    "cut short": lambda f: gzip.compress(text_of(f).encode())[:-40],
    "CSV": lambda f: np.random.default_rng(0).bytes(5000),
    "not a table": lambda f: "Dear\ncolleague\n",
}


@pytest.mark.parametrize("cause", BROKEN)
def test_a_broken_file_is_named_with_its_cause(cause, spectra, save, refusal):
    message = refusal(save(BROKEN[cause](spectra)))
    assert message.startswith("leaves.csv")
    assert cause in message


def test_sources_that_are_not_text_tables(spectra, save, refusal, tmp_path):
    assert "is a pickle" in refusal(save(b"PK", "leaves.PKL"))
    assert "is a folder" in refusal(tmp_path)
    assert 'Did you mean "leaves.csv"?' in refusal(save(spectra).with_name("leafs.csv"))
    assert 'Did you mean "indian-pines"?' in refusal("indian_pines")


@pytest.mark.parametrize(
    ("module", "limit"), [(limits, "MAX_BYTES"), (delimited, "BLOCK"), (limits, "MAX_CELLS")]
)
def test_limits(module, limit, spectra, save, refusal, monkeypatch):
    monkeypatch.setattr(module, limit, 200)
    assert "than the limit of" in refusal(save(spectra))


def test_the_name_is_the_file_without_its_endings(spectra, save):
    assert load(save(gzip.compress(text_of(spectra).encode()), "v1.2.csv.gz")).name == "v1.2"


@pytest.mark.parametrize("name", ["rust&nbsp;", "block;3", "N|2", "day 1"])
def test_punctuation_that_ends_a_label_is_not_the_separator(tmp_path, name):
    frame = pd.DataFrame(np.arange(48).reshape(4, 12) / 8, columns=range(400, 412))
    frame.insert(0, "label", [name, name, "healthy", "healthy"])
    frame.to_csv(tmp_path / "leaves.csv", index=False)
    assert load(tmp_path / "leaves.csv").classes == {name: 2, "healthy": 2}
