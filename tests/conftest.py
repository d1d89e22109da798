import os
from pathlib import Path

import pytest

import simulated
from leafboard.execute.slot import WORKER_ENVIRONMENT

# Tests run side by side, so each keeps to one thread and, unless it asks for more, one worker.
os.environ.update(WORKER_ENVIRONMENT)


@pytest.fixture(scope="session")
def shared():
    """Real data that may not be redistributed, where it lies beside the checkout."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("../shared/data is absent")
    return folder


@pytest.fixture
def leaves(tmp_path, monkeypatch):
    """A simulated table, in a working directory of its own."""
    monkeypatch.chdir(tmp_path)
    simulated.table(effect=1.0).to_csv("leaves.csv", index=False)
    return Path("leaves.csv")


@pytest.fixture(autouse=True)
def cache(tmp_path_factory, monkeypatch):
    """An empty cache for each test."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("LEAFBOARD_CACHE", str(folder))
    return folder
