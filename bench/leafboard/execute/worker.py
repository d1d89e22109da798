"""The inside of a worker process."""

import os
import signal
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import ClassVar, TypeVar

import psutil

from leafboard.execute.descendants import MARK, kill_descendants
from leafboard.execute.task import Samples, Task, describe, perform, unpack
from leafboard.explain.trial import explanation
from leafboard.store.record import Arrays, Record
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.sources import Sources, recording

_WATCH_SECONDS = 0.05
T = TypeVar("T")


class _State:
    samples: Samples
    model: CandidateModel
    peak_bytes = 0
    # Of every task so far, since a module is run only when it is first imported.
    sources: ClassVar[Sources] = {}


def start(parent: int) -> None:
    """Set a new worker up."""
    # The parent answers Ctrl-C, and its standard output is for tables alone.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    # When memory runs out, Linux should kill a worker, which costs one trial, and not the run.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_watch, args=(psutil.Process(parent),), daemon=True).start()


def prepare(task: Task, samples: Samples | None) -> Record | None:
    """Take new samples, if any, and do the task's imports. Returns a record only on failure."""
    if samples is not None:
        _State.samples = samples
    outcome = _guarded(task, lambda: unpack(task))
    if isinstance(outcome, Record):
        return outcome
    _State.model = outcome
    return None


def run(task: Task) -> Record:
    """Perform a prepared task."""
    _State.peak_bytes = 0
    record = _guarded(task, lambda: perform(_State.model, task, _State.samples))
    peak = max(_State.peak_bytes, psutil.Process().memory_info().rss)
    sources = _State.sources if task.plug_in else {}
    return replace(record, peak_mb=round(peak / 2**20, 1), sources=sources)


def explain(task: Task) -> Arrays | Record:
    """What the model of the task just performed looked at, or a record of the failure."""
    return _guarded(task, lambda: explanation(_State.model, task, _State.samples))


def _guarded(task: Task, work: Callable[[], T]) -> T | Record:
    try:
        with recording(_State.sources) if task.plug_in else nullcontext():
            return work()
    except BaseException as error:  # A plug-in may even call sys.exit.
        return Record(
            "failed", [describe(error)], diagnostics={"traceback": traceback.format_exc()}
        )


def _watch(parent: psutil.Process) -> None:
    """Sample this process's memory, and end it, with its children, when the parent is gone."""
    me = psutil.Process()
    try:
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            _State.peak_bytes = max(_State.peak_bytes, me.memory_info().rss)
            time.sleep(_WATCH_SECONDS)
    finally:
        kill_descendants(os.environ[MARK])
        for process in (*me.children(recursive=True), me):
            process.kill()
