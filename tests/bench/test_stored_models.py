"""Models of simulated data as each format version wrote them. Never make them again.

Within `pipeline` and `voting`, each of our steps and classifiers is stored under its module's path.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from leafboard import load_model

STORED = Path(__file__).with_name("stored") / "models-1"
EXPECTED = json.loads((STORED / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_model_of_format_1_predicts_as_it_did(name):
    table = load_model(STORED / f"{name}.leafboard").predict(STORED / "new.csv")
    assert table["predicted"].tolist() == EXPECTED[name]["predicted"]
    numbers = table.filter(regex="distance|score_")
    np.testing.assert_allclose(numbers, EXPECTED[name]["numbers"], atol=1e-4)


def test_pnd_net_of_format_1_passes_its_own_check():
    """Its backbone was a stand-in with three channels, so it can be given no photograph."""
    model = load_model(STORED / "pnd-net.leafboard")
    assert model._trained.check is not None
    assert model.classes == ["healthy", "rust", "wilt"]
