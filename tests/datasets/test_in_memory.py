import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from leafboard_datasets import load

X = np.arange(12.0).reshape(4, 3)
Y = ["a", "b", "a", "b"]


@pytest.mark.parametrize("bands", [1, 2, 3, 2019])
def test_an_array_gets_an_index_axis_and_is_copied(bands):
    values = np.random.default_rng(0).random((4, bands))
    dataset = load(values, label=Y)
    assert dataset.axis.tolist() == list(range(1, bands + 1))
    np.testing.assert_array_equal(dataset.X, values)
    assert not np.shares_memory(dataset.X, values)


@pytest.mark.parametrize("same", [X.tolist(), X.astype("u2"), X.astype("f4"), np.asfortranarray(X)])
def test_the_kind_of_array_does_not_matter(same):
    assert load(same, label=Y).fingerprint == load(X, label=Y).fingerprint


@pytest.mark.parametrize(
    ("values", "text"),
    [
        (np.array([1.0, 2, 1, 2]), ["1", "2"]),
        (np.array([0.1, 0.2] * 2, dtype="f4"), ["0.1", "0.2"]),
        (np.array([[1], [2], [1], [2]]), ["1", "2"]),
        ([True, False] * 2, ["True", "False"]),
        (np.array([b"a", b"b"] * 2), ["a", "b"]),
        (pd.Categorical(["b", "a"] * 2), ["b", "a"]),
        (pd.Series(Y, index=[3, 2, 1, 0]), ["a", "b"]),
    ],
)
def test_values_become_text_by_position(values, text):
    assert load(pd.DataFrame(X), label=values).labels.tolist() == text * 2


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA, ""])
def test_a_missing_value_is_an_empty_cell(missing):
    assert load(X, label=["a", missing, "b", "b"]).samples.tolist() == [0, 2, 3]


def test_a_frame_with_a_named_index_and_nullable_columns(spectra):
    spectra.loc[2, "450"] = np.nan
    frame = spectra.convert_dtypes().set_index("label")
    before = frame.copy()
    assert load(frame).fingerprint == load(spectra).fingerprint
    pd.testing.assert_frame_equal(frame, before)


@pytest.mark.parametrize(
    ("values", "options", "cause"),
    [
        (X[:, 0], {}, "shape (4,)"),
        (X[:0], {}, "shape (0, 3)"),
        (np.where(X == 5, np.nan, X), {}, "X[1, 2] is nan"),
        (np.where(X == 5, np.inf, X), {}, "X[1, 2] is inf"),
        (np.ma.masked_equal(X, 5), {}, "X[1, 2] is nan"),
        (X + 1j, {}, "real numbers"),
        ([[1, 2], [3]], {}, "real numbers"),
        ([["a", "b"]], {}, "real numbers"),
        (sparse.csr_array(X), {}, "dense"),
        (pd.DataFrame(), {}, "shape (0, 0)"),
        (X, {"label": None}, "without labels"),
        (X, {"label": [None] * 4}, "empty in every"),
        (X, {"label": np.eye(4)}, "shape (4, 4)"),
        (X, {"group": [1, 2]}, "4 rows, but the given group has 2 values"),
    ],
)
def test_bad_arrays(values, options, cause, refusal):
    assert cause in refusal(values, **{"label": Y} | options)


def test_classes_keeps_rows_together_and_counts_the_rest():
    whole = load(X, label=[1, 2, 3, 2], group=list("wxyz"), split=[1, 2, 1, 1])
    part = load(whole, classes=[2, 3.0])
    np.testing.assert_array_equal(part.X, X[1:])
    assert part.samples.tolist() == [1, 2, 3]
    assert (part.groups.tolist(), part.split.tolist()) == (list("xyz"), list("211"))
    assert part.notes[-1] == "Left out 1 sample not in --classes: 1."


def test_bad_classes(spectra, refusal):
    assert 'Did you mean "healthy"?' in refusal(spectra, classes=["helthy"])
    assert "names no class" in refusal(spectra, classes=[])
    assert "needs labels" in refusal(X, classes=["a"], labelled=False)


def test_a_dataset_can_only_lose_things(refusal):
    dataset = load(X, label=Y, group=list("wxyz"), split=[1, 2, 1, 2])
    assert load(dataset) is dataset
    assert load(dataset, group="none", split="none").fingerprint == load(X, label=Y).fingerprint
    assert "--label cannot apply" in refusal(dataset, label="kind")
    assert "no labels" in refusal(load(X, labelled=False))
