"""Running trials on a Dask cluster: the worker's side.

Each of a Dask worker's threads runs its trials in a slot, as a local run does. So a trial has one
thread, time limits are hard, and a crash costs only that trial.
"""

import multiprocessing
import threading
import time
from typing import NamedTuple

from distributed import get_worker

from leafboard.core.record import Record
from leafboard.core.trial import Samples, Task
from leafboard.execute.slot import Slot
from leafboard.execute.worker import run_in
from leafboard.store.identity import environment_digest, library_versions

_IDLE_SECONDS = 5
_thread = threading.local()


class Sealed[T]:
    """A value that Dask passes on as it is. It would search a tuple for tasks."""

    def __init__(self, value: T) -> None:
        self.value = value


class Terms(NamedTuple):
    """What all the trials of one run share."""

    run: str
    environment: str
    timeout: float | None
    cache: bool


def hold(samples: Sealed[Samples]) -> Sealed[Samples]:
    """Put a dataset on the cluster."""
    return samples


def run(task: Sealed[Task], samples: Sealed[Samples], terms: Terms) -> Record:
    """Perform a trial in this thread's slot."""
    if terms.environment != environment_digest():
        versions = ", ".join(f"{name} {version}" for name, version in library_versions().items())
        return Record(
            "failed", [f"a Dask worker's Python or libraries differ from ours: {versions}"]
        )
    lease: _Lease | None = getattr(_thread, "lease", None)
    if lease is None or not lease.take(terms):
        # Dask's nanny makes its workers daemons, which Python allows no children.
        multiprocessing.current_process().daemon = False
        lease = _thread.lease = _Lease(terms)
    try:
        return run_in(lease.slot, task.value, samples.value, terms.timeout)
    finally:
        lease.release()


class _Lease:
    """A slot that closes itself when its trial is cancelled, or no other follows."""

    def __init__(self, terms: Terms) -> None:
        self.slot, self._terms, self._worker = Slot(terms.cache), terms, get_worker()
        self._lock, self._open, self._idle_since = threading.Lock(), True, 0.0
        self._key = self._worker.get_current_task()
        threading.Thread(target=self._watch, daemon=True).start()

    def take(self, terms: Terms) -> bool:
        with self._lock:
            if usable := self._open and terms == self._terms:
                self._key = self._worker.get_current_task()
            return usable

    def release(self) -> None:
        with self._lock:
            self._key, self._idle_since = None, time.monotonic()

    def _watch(self) -> None:
        while self._open:
            time.sleep(0.5)
            with self._lock:
                if self._key is None:
                    self._open = time.monotonic() - self._idle_since < _IDLE_SECONDS
                else:
                    task = self._worker.state.tasks.get(self._key)
                    self._open = task is not None and task.state != "cancelled"
        self.slot.close()
