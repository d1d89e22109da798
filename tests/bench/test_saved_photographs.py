"""`fit` and `predict` on simulated photographs."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import simulated
from leafboard import fit, load_model
from leafboard.execute.kinds import feature_maps
from leafboard_classifiers import ModelError
from leafboard_datasets import DataError, load

BACKBONE = {"backbone": "mobilenet-v2:96", "weights": "local.safetensors"}


@pytest.fixture(autouse=True)
def folders(tmp_path, monkeypatch):
    """Photographs, and for a backbone their colours on a grid of 3 x 3, which starts no worker."""

    def make(backbone, missing, options):
        for stored in missing:
            stored.path.parent.mkdir(parents=True, exist_ok=True)
            np.save(stored.path, np.asarray(stored.photo)[::22, ::22].astype(np.float16))

    monkeypatch.setattr(feature_maps, "_make_in_workers", make)
    monkeypatch.chdir(tmp_path)
    Path(BACKBONE["weights"]).write_text("weights")
    simulated.photographs(tmp_path / "old", per_class=12)
    simulated.photographs(tmp_path / "new", per_class=2, seed=1)


@pytest.mark.parametrize(
    ("name", "settings"), [("svm", {}), ("gcn", {"width": 16, "learning_rate": 0.03})]
)
def test_a_loaded_model_classifies_new_photographs_and_flags_a_stranger(name, settings):
    Image.new("RGB", (64, 64), "yellow").save("new/z.png")
    model = fit("old", model=name, settings={name: settings}, out="m", **BACKBONE)
    table = load_model("m").predict("new", weights=BACKBONE["weights"])
    assert table.equals(model.predict("new", weights=BACKBONE["weights"]))
    assert table["source"].tolist()[-2:] == ["wilt/1.png", "z.png"]
    assert table["predicted"][:6].tolist() == table["label"][:6].tolist()
    assert table["far"].tolist() == [False] * 6 + [True]
    loaded = model.predict(load("new"), weights=BACKBONE["weights"])
    assert loaded["source"].tolist() == table["source"][:6].tolist()


def test_other_weights_and_other_kinds_of_data_are_refused(leaves):
    model = fit("old", model="svm", **BACKBONE)
    with pytest.raises(DataError, match="takes photographs"):
        model.predict(leaves)
    with pytest.raises(DataError, match="holds photographs"):
        fit(leaves, model="svm").predict("new")
    Path("other").write_text("other weights")
    with pytest.raises(ModelError, match="other weights of mobilenet-v2"):
        model.predict("new", weights="other")
