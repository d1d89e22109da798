import gc
import os
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

import simulated
from leafboard.execute import local, pool, slot
from leafboard.execute.slot import WORKER_ENVIRONMENT

# Tests run side by side, so each keeps to one thread and, unless it asks for more, one worker.
os.environ.update(WORKER_ENVIRONMENT)
# Importing and tracing make so many objects that the usual threshold costs a tenth of the time.
gc.set_threshold(100_000)
COMPILED = "JAX_COMPILATION_CACHE_DIR"


def pytest_configure(config):
    """All the processes of one test run share what JAX compiles."""
    if not hasattr(config, "workerinput"):
        folder = TemporaryDirectory(prefix="leafboard-compiled-")
        config.add_cleanup(folder.cleanup)
        os.environ |= {COMPILED: folder.name, "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0.1"}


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


@pytest.fixture(scope="session")
def idle_workers():
    """The worker processes that earlier tests have finished with."""
    idle = []
    yield idle
    for worker in idle:
        slot.Slot.close(worker)


@pytest.fixture(autouse=True)
def warm_workers(request, idle_workers, monkeypatch):
    """Share workers among tests, since starting one takes longer than most trials.

    A test of the workers themselves, or of the code that they hold, is marked `own_workers`.
    """
    if request.node.get_closest_marker("own_workers"):
        return

    class Shared(slot.Slot):
        def close(self):
            idle_workers.append(self)

    monkeypatch.setattr(slot, "compiled_folder", lambda: os.environ[COMPILED])
    for module in (local, pool):
        monkeypatch.setattr(module, "Slot", lambda _: (idle_workers or [Shared(True)]).pop())
