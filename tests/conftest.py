import gc
import os
from functools import partialmethod
from pathlib import Path

import pytest

import simulated
from leafboard.execute import local, pool, slot
from leafboard.execute.slot import WORKER_ENVIRONMENT

# Tests run side by side, so each keeps to one thread and, unless it asks for more, one worker.
os.environ.update(WORKER_ENVIRONMENT)
COMPILED = "JAX_COMPILATION_CACHE_DIR"


def is_benchmarking(config):
    return any("benchmarks" in argument for argument in config.args)


def pytest_configure(config):
    """On tiny data most of the time goes to compiling, so that is done hastily, and only once."""
    if is_benchmarking(config):
        return
    os.environ[COMPILED] = str(config.rootpath / ".jax_cache")
    os.environ["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.05"
    os.environ["XLA_FLAGS"] = "--xla_backend_optimization_level=0"
    # Tracing makes so many objects that the usual threshold costs a tenth of the time.
    gc.set_threshold(100_000)


@pytest.fixture(scope="module")
def optimised():
    """Networks that run fast, for tests that train for longer than they compile."""
    from jax.stages import Lowered

    from leafboard_classifiers.networks.program import program

    program.cache_clear()
    with pytest.MonkeyPatch.context() as patch:
        options = {"xla_backend_optimization_level": 1}
        patch.setattr(Lowered, "compile", partialmethod(Lowered.compile, options))
        yield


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
    if request.node.get_closest_marker("own_workers") or is_benchmarking(request.config):
        return

    class Shared(slot.Slot):
        def close(self):
            idle_workers.append(self)

    monkeypatch.setattr(slot, "compiled_folder", lambda: os.environ[COMPILED])
    for module in (local, pool):
        monkeypatch.setattr(module, "Slot", lambda _: (idle_workers or [Shared(True)]).pop())
