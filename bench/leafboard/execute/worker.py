"""A trial in a worker process: what the parent asks, and what the worker does."""

import traceback
import warnings
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from typing import ClassVar

import psutil

from leafboard.core.errors import describe
from leafboard.core.record import Arrays, Record
from leafboard.core.trial import Samples, Task
from leafboard.execute.kinds import kind_of
from leafboard.execute.lifetime import Memory
from leafboard.execute.slot import Slot
from leafboard.execute.training import perform, unpack
from leafboard_classifiers import CandidateModel, Sources, recording


class _State:
    samples: Samples
    model: CandidateModel
    # Of every task so far, since a module is run only when it is first imported.
    sources: ClassVar[Sources] = {}


def run_in(slot: Slot, task: Task, samples: Samples, timeout: float | None) -> Record:
    """The task's record, whatever becomes of the process. The clock starts after imports."""
    new_samples, slot.holds = None if slot.holds == samples.name else samples, samples.name
    failure: Record | None = slot.attempt(_prepare, task, new_samples)
    record: Record = failure or slot.attempt(_run, task, timeout=timeout)
    if record.status != "ok" or not task.explain:
        return record
    # A call of its own, so that it cannot cost the trial its result, its time or its memory.
    found = slot.attempt(_explain, task, timeout=timeout)
    if isinstance(found, Record):
        return replace(record, notes=[*record.notes, f"not explained: {found.notes[0]}"])
    return replace(record, explanation=found)


def _prepare(task: Task, samples: Samples | None) -> Record | None:
    """Take new samples, if any, and do the task's imports. Returns a record only on failure."""
    if samples is not None:
        _State.samples = samples
    outcome = _guarded(task, lambda: unpack(task))
    if isinstance(outcome, Record):
        return outcome
    _State.model = outcome
    return None


def _run(task: Task) -> Record:
    """Perform a prepared task."""
    Memory.peak = 0
    record = _guarded(task, lambda: perform(_State.model, task, _State.samples))
    peak = max(Memory.peak, psutil.Process().memory_info().rss)
    sources = _State.sources if task.plug_in else {}
    return replace(record, peak_mb=round(peak / 2**20, 1), sources=sources)


def _explain(task: Task) -> Arrays | Record:
    """What the model of the task just performed looked at, or a record of the failure."""
    model = _State.model
    # Whatever the model has to warn of, its trial has recorded.
    with warnings.catch_warnings(action="ignore"):
        return _guarded(
            task, lambda: kind_of(model.backbone).explained(model, task, _State.samples)
        )


def _guarded[T](task: Task, work: Callable[[], T]) -> T | Record:
    try:
        with recording(_State.sources) if task.plug_in else nullcontext():
            return work()
    except BaseException as error:  # A plug-in may even call sys.exit.
        return Record(
            "failed", [describe(error)], diagnostics={"traceback": traceback.format_exc()}
        )
