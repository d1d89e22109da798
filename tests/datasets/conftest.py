import numpy as np
import pandas as pd
import pytest

from leafboard_datasets import DataError, load


@pytest.fixture
def spectra():
    """Twelve spectra of 20 bands, from 400 to 590 nm, in three classes."""
    values = np.random.default_rng(0).random((12, 20))
    frame = pd.DataFrame(values, columns=[str(400 + 10 * i) for i in range(20)])
    frame.insert(0, "label", ["healthy", "rouillé", "dry"] * 4)
    return frame


@pytest.fixture
def save(tmp_path):
    """Write a DataFrame, text or bytes to a file, and give its path."""

    def write(content, name="leaves.csv"):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False, lineterminator="\n")
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def refusal():
    """The message with which `load` refuses these arguments."""

    def message(source, **options):
        with pytest.raises(DataError) as caught:
            load(source, **options)
        assert "\n" not in str(caught.value)
        return str(caught.value)

    return message
