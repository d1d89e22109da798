"""Running trials on this machine's cores."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import LifoQueue

from loky import cpu_count

from leafboard.execute.slot import Slot
from leafboard.plan.trials import Trial
from leafboard.store.record import Record


def run_locally(
    trials: Sequence[Trial], jobs: int | None, timeout: float | None
) -> Generator[tuple[Trial, Record], None, None]:
    """Yield each trial with its record as it ends. Closing the iterator stops every worker."""
    slots = [Slot() for _ in range(min(jobs or cpu_count(), len(trials)))]
    idle = LifoQueue[Slot]()
    for slot in slots:
        idle.put(slot)
    too_slow = set()

    def attempt(trial: Trial) -> tuple[Trial, Record]:
        row = (trial.data, trial.candidate.name)
        if row in too_slow:
            return trial, Record("skipped", ["another fold reached the time limit"])
        slot = idle.get()
        try:
            record = slot.run(trial.task, trial.data.samples, timeout)
        finally:
            idle.put(slot)
        if record.status == "timeout":
            too_slow.add(row)
        return trial, record

    threads = ThreadPoolExecutor(max(len(slots), 1))
    try:
        for future in as_completed([threads.submit(attempt, trial) for trial in trials]):
            yield future.result()
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        for slot in slots:
            slot.close()
