"""`predict` on tables: matching the bands, flagging strangers, and accounting for every row."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import interp1d

import simulated
from leafboard import StudyError, fit
from leafboard_datasets import DataError, load

OLD = simulated.table()
NEW = simulated.table(rows=400, seed=1).drop(columns=["label", "group"])
AXIS = NEW.columns.astype(float)


@pytest.fixture(scope="module")
def model():
    return fit(OLD, model="pls-da")


def scores(table):
    return table.filter(like="score_").to_numpy()


def test_another_axis_is_resampled_as_scipy_does(model):
    other = np.linspace(720, 395, 50)
    values = interp1d(AXIS, NEW, fill_value="extrapolate")(other)
    by_scipy = pd.DataFrame(interp1d(other, values)(AXIS), columns=NEW.columns)
    resampled = model.predict(pd.DataFrame(values, columns=other))
    np.testing.assert_allclose(scores(resampled), scores(model.predict(by_scipy)), atol=1e-9)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (NEW.iloc[:, 1:], "lacks 400. "),
        (NEW.drop(columns=NEW.columns[10:15]), "lacks 500 to 540"),
        (NEW.assign(**{"700": np.nan, "710": np.nan}), "lacks 700 to 710"),
        (NEW.set_axis(AXIS / 1000, axis=1), "lacks 400 to 710"),
        (np.ones((2, 800)), "only numbered cannot be resampled"),
        (pd.DataFrame({"height": [1.0], "width": [2.0]}), "The model takes spectra"),
    ],
)
def test_bands_that_do_not_cover_the_models_are_refused(model, data, message):
    with pytest.raises(DataError, match=message):
        model.predict(data)


def test_numbered_bands_are_never_resampled():
    model = fit(NEW.to_numpy()[:, :30], np.arange(400) % 2, model="pls-da")
    with pytest.raises(DataError, match=r"32 numbered bands.*30 numbered bands"):
        model.predict(NEW.to_numpy())


def test_an_array_may_follow_the_training_tables_columns_or_ascend():
    model = fit(OLD.iloc[:, ::-1].assign(**{"400": OLD["400"] + 0.1}), model="pls-da")
    new = NEW.assign(**{"400": NEW["400"] + 0.1})
    for data in (new.iloc[:, ::-1].to_numpy(), new.to_numpy()):
        np.testing.assert_array_equal(scores(model.predict(data)), scores(model.predict(new)))


def test_a_first_range_step_frees_new_data_of_the_other_bands():
    model = fit(OLD, model="pls-da", preprocess="range:450:650,snv")
    expected = scores(model.predict(NEW))
    for data in (NEW.loc[:, "450":"650"], NEW.assign(**{"400": "broken"}), NEW.to_numpy()):
        np.testing.assert_array_equal(scores(model.predict(data)), expected)


def test_named_features_are_matched_by_name():
    names = {"400": "height", "560": "Leaf area", "660": "mass"}
    model = fit(OLD[["label", *names]].rename(columns=names), model="svm")
    new = NEW[list(names)].rename(columns=names)
    expected = scores(model.predict(new))
    shuffled = new.iloc[:, ::-1].rename(columns={"Leaf area": "leaf_area"}).assign(age=3.5)
    for data in (shuffled, new.to_numpy(), load(new, labelled=False)):
        np.testing.assert_array_equal(scores(model.predict(data)), expected)
    with pytest.raises(DataError, match=r'lacks 1 feature.*"mass".*Did you mean "masss"'):
        model.predict(new.rename(columns={"mass": "masss"}))


def test_strangers_are_flagged_and_new_groups_are_not(model):
    assert model.predict(NEW)["far"].mean() < 0.02
    odd = NEW.iloc[:8].copy()
    odd.iloc[0] *= 100
    odd.iloc[1] /= 100
    odd.iloc[2, 5] += 0.3
    odd.iloc[3] = 0
    table = model.predict(odd)
    assert table["far"].tolist() == [True] * 4 + [False] * 4
    assert (table["far"] == (table["distance"] > 1)).all()


def test_fractions_are_told_from_percent_even_where_brightness_varies_widely():
    X, y, _ = simulated.spectra()
    X = 100 * X * np.random.default_rng(0).lognormal(sigma=0.6, size=(len(X), 1))
    assert fit(X, y, model="pls-da").predict(X / 100, scale=1)["far"].all()


@pytest.mark.parametrize("factor", [100, 0.01])
def test_other_units_are_refused_until_converted(model, factor):
    with pytest.raises(DataError, match=f"--scale {1 / factor:g},"):
        model.predict(NEW * factor)
    converted = model.predict(NEW * factor, scale=1 / factor)
    np.testing.assert_allclose(scores(converted), scores(model.predict(NEW)), atol=1e-9)


def test_every_row_is_accounted_for_and_text_stays_text(tmp_path):
    model = fit(OLD.replace({"label": {"rust": "=1+1"}}), model="pls-da")
    new = NEW.iloc[3:8].copy()
    new.iloc[2, 4] = np.nan
    new.iloc[3, 2:20] = np.nan
    facts = {"@id": ["a", "=b", "007", "d", "e"], "label": ["", "x", "X", "", ""], "note": "mine"}
    new.assign(**facts).to_csv(tmp_path / "new.csv", index=False)
    model.predict(tmp_path / "new.csv", out=tmp_path / "p.csv")
    written = pd.read_csv(tmp_path / "p.csv", dtype=str, keep_default_na=False)
    assert written["sample"].tolist() == list("01234")
    assert written["source"].tolist() == [f"row {row}" for row in range(2, 7)]
    assert written["'@id"].tolist() == ["a", "'=b", "007", "d", "e"]
    assert written["predicted"].tolist() == ["healthy", "'=1+1", "'=1+1", "", "'=1+1"]
    assert written["note"].tolist() == [
        "",
        "",
        "empty cells were filled",
        "too many empty cells",
        "",
    ]
    assert set(written["input_note"]) == {"mine"}
    assert set(written.loc[3, "predicted":].drop("note")) == {""}
    assert model.predict(new).index.equals(new.index)


def test_an_unreadable_cell_is_named(model):
    new = NEW.astype(object)
    new.iloc[7, 1] = "n.d."
    with pytest.raises(DataError, match=r'row 7, column "410": "n.d." is not a finite number'):
        model.predict(new)


def test_only_earlier_predictions_are_replaced(model, leaves):
    model.predict(leaves, out="p.csv")
    model.predict(NEW, out="p.csv")
    pd.read_csv("p.csv").assign(checked="by eye").to_csv("edited.csv", index=False)
    before = {path: path.read_bytes() for path in Path().iterdir()}
    for out, message in [
        (leaves, "is an input"),
        ("edited.csv", "is not from"),
        ("p.png", "csv"),
    ]:
        with pytest.raises(StudyError, match=message):
            model.predict(leaves, out=out)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    assert len(pd.read_csv("p.csv")) == len(NEW)


def fine_scans(seed, rows=400):
    """Spectra at 1 nm whose classes differ by a narrow line, on smooth curves that vary more."""
    rng, axis = np.random.default_rng(seed), np.arange(400, 721)
    y = np.arange(rows) % 2
    curves = rng.normal(size=(rows, 4)) @ np.cos(np.outer(np.arange(4), axis / 100))
    line = y[:, None] * np.exp(-(((axis - 555) / 2) ** 2)) + rng.normal(0, 0.1, (rows, len(axis)))
    broad = y[:, None] * np.exp(-(((axis - 650) / 15) ** 2))
    return pd.DataFrame(0.4 + 0.03 * curves + 0.01 * line, columns=axis), 0.002 * broad, y


def test_a_resampling_that_would_change_classes_is_refused_with_a_way_out():
    (old, hump, y), (new, new_hump, new_y) = fine_scans(0), fine_scans(1)
    old, new = (old + hump).iloc[:, ::5], (new + new_hump).iloc[:, ::10]
    with pytest.raises(DataError, match=r"would change the class of about \d+%(.|\n)*--bands-of"):
        fit(old, y, model="pls-da").predict(new)
    again = fit(old, y, model="pls-da", bands_of=new).predict(new)
    assert np.mean(again["predicted"].astype(int) == new_y) > 0.8


def test_a_row_whose_gap_hides_its_class_gets_none():
    (old, _, y), (new, _, _) = fine_scans(0), fine_scans(1, rows=40)
    model, new = fit(old.iloc[:, ::5], y, model="pls-da"), new.iloc[:, ::5].copy()
    whole = model.predict(new)["predicted"]
    new.loc[:9, 550:560], new.loc[10:19, 450:460] = np.nan, np.nan
    table = model.predict(new)
    assert table["predicted"][:10].isna().all()
    assert table["note"][0] == "its class depends on its empty cells"
    assert table["predicted"][10:].equals(whole[10:])


def test_an_axis_in_another_unit_is_refused():
    frame = simulated.table().drop(columns="group")
    named = [frame.rename(columns=lambda n, u=u: n + u * n.isdigit()) for u in (" nm", " cm-1")]
    model = fit(named[0], model="lda", tune=False, progress=False)
    with pytest.raises(ValueError, match="is in 1/cm, and the model's is in nm"):
        model.predict(named[1])
