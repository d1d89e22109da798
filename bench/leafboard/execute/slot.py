"""One worker process that can be stopped and replaced without touching any other."""

import os
import re
import threading
import uuid
from collections.abc import Callable
from typing import Any

from loky import BrokenProcessPool, ProcessPoolExecutor
from loky.backend.context import LokyContext

from leafboard.core.record import Record
from leafboard.execute.lifetime import MARK, kill_descendants, start
from leafboard.store.cache import compiled_folder

_THREAD_LIMITS = (
    *("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"),
    *("NUMBA_NUM_THREADS", "LOKY_MAX_CPU_COUNT", "PJRT_NPROC"),
)
WORKER_ENVIRONMENT = {
    # One thread for each trial, so that the number of workers never changes a result.
    **dict.fromkeys(_THREAD_LIMITS, "1"),
    # Workers share a GPU, so none may claim its memory up front.
    "XLA_PYTHON_CLIENT_PREALLOCATE": "false",
    # loky would take loading JAX for a leak, and drop the worker with its data and compiled code.
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e18",
}


class Slot:
    """Runs one call at a time in its own process, which starts on first use.

    Attributes:
        holds: The name of the samples that the process has been sent.
    """

    def __init__(self, cache_compiled: bool) -> None:
        self._environment = WORKER_ENVIRONMENT | {MARK: uuid.uuid4().hex}
        if cache_compiled:
            self._environment["JAX_COMPILATION_CACHE_DIR"] = str(compiled_folder())
            self._environment["JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS"] = "0.2"
        self._lock = threading.Lock()
        self._executor: ProcessPoolExecutor | None = None
        self._closed = False
        self.holds: str | None = None

    def close(self) -> None:
        """Stop the process for good, even in mid-task."""
        self._closed = True
        self._stop()

    def call(
        self, function: Callable[..., Any], *arguments: Any, timeout: float | None = None
    ) -> Any:
        """What the function returns in the worker process."""
        with self._lock:
            if self._closed:
                raise RuntimeError("The slot is closed.")
            if self._executor is None:
                self._executor = ProcessPoolExecutor(
                    1,
                    # By name, "loky" could mean the copy of it inside joblib.
                    context=LokyContext(),
                    initializer=start,
                    initargs=(os.getpid(),),
                    env=self._environment,
                )
            future = self._executor.submit(function, *arguments)
        return future.result(timeout)

    def attempt(
        self, function: Callable[..., Any], *arguments: Any, timeout: float | None = None
    ) -> Any:
        """What the function returns, or a record of why it did not."""
        try:
            return self.call(function, *arguments, timeout=timeout)
        except TimeoutError:
            record = Record("timeout", [f"stopped at the time limit of {timeout:g} s"])
        except BrokenProcessPool as error:
            record = Record("failed", [crash_note(error)])
        self._stop()
        return record

    def _stop(self) -> None:
        with self._lock:
            if self._executor is not None:
                kill_descendants(self._environment[MARK])
                self._executor.shutdown(kill_workers=True)
            self._executor = self.holds = None


def crash_note(error: BrokenProcessPool) -> str:
    """What became of a worker. loky names its exit code in braces: {SIGSEGV(-11)}."""
    code = "".join(re.findall(r"\{(\w+\(-?\d+\))\}", str(error))[-1:]) or "no exit code"
    hint = ", as when memory runs out" if "SIGKILL" in code else ""
    return f"crashed its worker process: {code}{hint}"
