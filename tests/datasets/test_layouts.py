"""One dataset, however it is laid out and saved."""

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import given, settings, strategies as st
from scipy.io import savemat

from leafboard_datasets import load

STYLE = st.fixed_dictionaries(
    {
        "marks": st.sampled_from([",.", ";.", ";,", "\t.", "\t,"]),
        "line_end": st.sampled_from(["\n", "\r\n", "\r"]),
        "title": st.sampled_from(["", "Leaves, June 2024\n", "Export\n\n"]),
        "encoding": st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    }
)


def leaves(seed=0, bands=20, step=10):
    """Six simulated spectra in two classes, in the order that folders give."""
    X = (0.3 + np.random.default_rng(seed).normal(0, 0.01, (6, bands)).cumsum(axis=1)).round(5)
    frame = pd.DataFrame(X, columns=(400 + step * np.arange(bands)).tolist())
    return frame.assign(label=["dry"] * 3 + ["rouillé"] * 3, scan=[f"S{n}" for n in range(6)])


def write(frame, path, marks=",.", line_end="\n", title="", encoding="utf-8", **options):
    text = frame.to_csv(
        sep=marks[0], decimal=marks[1], lineterminator="\n", **{"index": False} | options
    )
    path.parent.mkdir(exist_ok=True, parents=True)
    path.write_bytes((title + text).replace("\n", line_end).encode(encoding))
    return path


def values(frame):
    return frame.drop(columns=["label", "scan"])


def down(frame, corner="Wavelength", names="scan"):
    return values(frame).T.set_axis(frame[names], axis=1).reset_index(names=corner)


def long(frame, axis="nm"):
    return frame.melt(["scan", "label"], var_name=axis).infer_objects()


def in_files(frame, folder, style):
    for row in frame.index:
        one = down(frame.loc[[row]])
        write(
            one,
            folder / "scans" / frame["label"][row] / f"S{row}.txt",
            header=row % 2 == 0,
            **style,
        )
    return load(folder / "scans", group="none")


def with_labels(path, frame, style):
    labels = write(frame[["label", "scan"]][::-1], path.with_name("labels.csv"), **style)
    return load(path, label=str(labels), group="none")


def pairs(frame):
    return pd.concat([down(frame.loc[[row]]) for row in frame.index], axis=1)


def plain(make):
    return lambda frame, folder, style: load(
        write(make(frame), folder / "a.csv", **style), group="none"
    )


TEXTS = {
    "rows": plain(lambda frame: frame),
    "columns": plain(lambda frame: down(frame, "Raman shift (cm-1)", "label")),
    "long": plain(long),
    "long, by sample": plain(lambda frame: long(frame, "Wellenlänge").sort_values("scan")),
    "a file each": in_files,
    "labels apart": lambda frame, folder, style: with_labels(
        write(frame.drop(columns="label"), folder / "a.csv", **style), frame, style
    ),
    "columns, labels apart": lambda frame, folder, style: with_labels(
        write(down(frame, "Longueur d'onde"), folder / "a.csv", **style), frame, style
    ),
    "an axis before each": lambda frame, folder, style: with_labels(
        write(pairs(frame), folder / "a.csv", **style), frame, style
    ),
}


@pytest.mark.parametrize("layout", TEXTS)
@settings(max_examples=12, deadline=None, derandomize=True)
@given(
    seed=st.integers(0, 99), bands=st.integers(12, 40), step=st.sampled_from([2, 10]), style=STYLE
)
def test_every_layout_of_text_gives_one_fingerprint(
    tmp_path_factory, layout, seed, bands, step, style
):
    frame = leaves(seed, bands, step)
    found = TEXTS[layout](frame, tmp_path_factory.mktemp("layout"), style)
    assert found.fingerprint == load(frame, group="none").fingerprint


def variables(frame):
    return {"X": values(frame).to_numpy(), "wavelength": [*values(frame)], "y": [*frame["label"]]}


def arff(frame, path):
    header = [f"@attribute {band} numeric" for band in values(frame)]
    data = frame.drop(columns="scan").to_csv(header=False, index=False)
    path.write_text(
        "\n".join(["@relation a", *header, "@attribute c {dry,rouillé}", "@data", data])
    )


def library(frame, path):
    values(frame).to_numpy().copy(order="C").tofile(path)
    path.with_suffix(".hdr").write_text(
        "ENVI\nsamples = 20\nlines = 6\nbands = 1\ndata type = 5\ninterleave = bsq\n"
        f"file type = ENVI Spectral Library\nspectra names = {{{', '.join(frame['scan'])}}}\n"
        f"wavelength = {{{','.join(map(str, values(frame)))},}}\n"
    )


FORMATS = {
    "long.xlsx": lambda frame, path: long(frame).to_excel(path, index=False),
    "columns.xlsx": lambda frame, path: down(frame, names="label").to_excel(path, index=False),
    "long.parquet": lambda frame, path: long(frame).to_parquet(path),
    "a.npz": lambda frame, path: np.savez(path, **variables(frame)),
    "a.mat": lambda frame, path: savemat(path, variables(frame)),
    "a.rds": lambda frame, path: rdata.write_rds(
        path, frame.rename(columns=str).astype({"label": "category", "scan": object})
    ),
    "a.RData": lambda frame, path: rdata.write_rda(
        path, {n: np.array(v) for n, v in variables(frame).items()}
    ),
    "a.arff": arff,
    "a.sli": library,
}


@pytest.mark.parametrize("name", FORMATS)
def test_every_format_gives_one_fingerprint(name, tmp_path):
    FORMATS[name](frame := leaves(), path := tmp_path / name)
    found = with_labels(path, frame, {}) if name == "a.sli" else load(path, group="none")
    assert found.fingerprint == load(frame, group="none").fingerprint


def test_where_both_ways_are_ordered_the_layout_must_be_given(tmp_path, refusal):
    frame = values(leaves()).T.set_axis(np.arange(6) * 5 + 100, axis=1)
    path = write(frame, tmp_path / "a.csv", index=True)
    assert "--layout rows or --layout columns" in refusal(path, labelled=False)
    shapes = [load(path, labelled=False, layout=way).X.shape for way in ("rows", "columns")]
    assert shapes == [(20, 6), (6, 20)]


def test_a_second_block_of_the_same_bands_is_left_out(save):
    block = "Irradiance,\n\n" + down(leaves(), "[nm]").to_csv(index=False) + "\n"
    dataset = load(save(block * 2 + ">>>>>End<<<<<"), labelled=False)
    assert (dataset.X.shape, dataset.unit) == ((6, 20), "nm")
    assert "where the bands start again" in dataset.notes[-1]


def test_a_row_of_positions_is_never_a_sample(spectra, save, refusal):
    header, *rows = spectra.to_csv(index=False).splitlines()
    again = header.replace("label", "wavelength")
    numbered = ",".join(["label", *(f"V{n}" for n in range(1, 21))])
    for first in (header, numbered):
        assert load(save("\n".join([first, again, *rows]))).fingerprint == load(spectra).fingerprint
    assert "row 14 repeats the bands' positions" in refusal(save("\n".join([header, *rows, again])))


def test_without_a_header_the_label_is_named_by_its_number(spectra, save):
    dataset = load(save(spectra.to_csv(index=False, header=False)), label="1")
    assert (dataset.X.shape, len(dataset.classes)) == ((12, 20), 3)


def test_replicates_of_a_long_table_are_told_apart_by_their_order(refusal):
    rows = long(leaves()).sort_values("scan", kind="stable").drop(columns="scan")
    assert load(rows, group="none").fingerprint == load(leaves(), group="none").fingerprint
    assert "tells the scans apart" in refusal(rows[1:])


def test_of_several_columns_of_values_one_must_be_chosen(refusal):
    rows = long(leaves()).assign(sd=np.random.default_rng(0).random(120))
    assert "2 columns of values: value and sd" in refusal(rows)
    assert load(rows, layout="long", bands="value:value").X.shape == (6, 20)


def test_measurements_on_many_days_are_no_long_table():
    rows = long(leaves(), "age").assign(age=lambda rows: rows["age"] / 10)
    assert load(rows, safeguards=False).features == ("age", "value")


def test_rows_that_a_table_of_labels_does_not_match_are_named(tmp_path, refusal):
    frame = leaves()
    facts = frame[["scan", "label"]].rename(columns={"label": "disease"}).replace("S0", "S9")
    labels = write(facts.assign(plot=list("aabbcc")), tmp_path / "labels.csv")
    dataset = load(frame.drop(columns="label"), label=f"{labels}:disease", group="plot")
    assert dataset.groups.tolist() == list("abbcc")
    assert "no row for S0. No sample has 1 id of it: S9." in " ".join(dataset.notes)
    assert "several columns that could be the label" in refusal(frame, label=str(labels))
    assert "shares no ids" in refusal(values(frame), label=f"{labels}:disease")


@pytest.mark.parametrize("names", ["Xtrain Xtest Ytrain Ytest", "cal_x val_x cal_y val_y"])
def test_arrays_for_training_and_testing_are_one_dataset(names, tmp_path):
    X, Y = values(leaves()).to_numpy(), np.eye(2)[[0, 1, 0, 1, 1, 0]]
    savemat(tmp_path / "a.mat", dict(zip(names.split(), (X[:4], X[4:], Y[:4], Y[4:]), strict=True)))
    dataset = load(tmp_path / "a.mat")
    np.testing.assert_array_equal(dataset.X, X)
    assert (dataset.labels.tolist(), dataset.split.tolist()) == (
        list("121221"),
        ["train"] * 4 + ["test"] * 2,
    )


def test_a_long_table_with_coarse_values_and_columns_that_count_rows_and_bands():
    X = (np.random.default_rng(0).random((300, 20)) + np.linspace(0, 1, 20)).round(1)
    frame = pd.DataFrame(X, columns=range(400, 600, 10)).assign(
        label=[*"ab"] * 150, scan=range(300)
    )
    rows = long(frame).assign(channel=lambda rows: rows["nm"] // 10).reset_index()
    np.testing.assert_array_equal(load(rows.drop(index=777), group="none").X[:100], X[:100])
