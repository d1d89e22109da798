"""Running trials on this machine's cores."""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from leafboard.execute.agenda import Agenda
from leafboard.execute.capacity import default_jobs
from leafboard.execute.slot import Slot
from leafboard.plan.trials import Trial
from leafboard.store.record import TOO_SLOW, Record
from leafboard.study import Options


def run_locally(
    trials: Sequence[Trial], options: Options
) -> Generator[tuple[Trial, Record], None, None]:
    """Yield each trial with its record as it ends. Closing the iterator stops every worker."""
    jobs = options.jobs or default_jobs(max(trial.samples.X.nbytes for trial in trials))
    slots = [Slot(options.cache) for _ in range(min(jobs, len(trials)))]
    agenda, too_slow = Agenda(trials), set()
    ended = SimpleQueue[tuple[Trial, Record] | Exception]()

    def work(slot: Slot) -> None:
        try:
            for trial in agenda.for_one_worker():
                if trial.row in too_slow:
                    record = TOO_SLOW
                else:
                    record = slot.run(trial.task, trial.samples, options.timeout)
                if record.status == "timeout":
                    too_slow.add(trial.row)
                ended.put((trial, record))
        except Exception as error:
            ended.put(error)

    with ThreadPoolExecutor(len(slots)) as threads:
        try:
            threads.map(work, slots)
            for _ in trials:
                if isinstance(outcome := ended.get(), Exception):
                    raise outcome
                yield outcome
        finally:
            for slot in slots:
                slot.close()
