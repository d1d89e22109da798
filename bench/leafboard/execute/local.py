"""Running trials on this machine's cores: the longest first, each worker keeping to one model."""

import threading
from collections import Counter, deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue

from leafboard.core.record import TOO_SLOW, Record
from leafboard.core.study import Options
from leafboard.core.trial import Trial
from leafboard.execute.pool import default_jobs, next_from
from leafboard.execute.slot import Slot
from leafboard.execute.worker import run_in


def run_locally(trials: Sequence[Trial], options: Options) -> Generator[tuple[Trial, Record]]:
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
                    record = run_in(slot, trial.task, trial.samples, options.timeout)
                if record.status == "timeout":
                    too_slow.add(trial.row)
                ended.put((trial, record))
        except Exception as error:
            ended.put(error)

    with ThreadPoolExecutor(len(slots)) as threads:
        try:
            threads.map(work, slots)
            for _ in trials:
                if isinstance(outcome := next_from(ended), Exception):
                    raise outcome
                yield outcome
        finally:
            for slot in slots:
                slot.close()


class Agenda:
    """Hands trials to any number of threads."""

    def __init__(self, trials: Sequence[Trial]) -> None:
        self._waiting: dict[tuple[str, str], deque[Trial]] = {}
        for trial in trials:
            self._waiting.setdefault(trial.row, deque()).append(trial)
        self._workers = Counter[tuple[str, str]]()
        self._lock = threading.Lock()

    def for_one_worker(self) -> Iterator[Trial]:
        """Trials of one leaderboard row while it has any, then of the row that most needs help."""
        row = ("", "")
        while True:
            with self._lock:
                if not self._waiting:
                    return
                if row not in self._waiting:
                    row = max(self._waiting, key=self._work_for_each)
                    self._workers[row] += 1
                trial = self._waiting[row].popleft()
                if not self._waiting[row]:
                    del self._waiting[row]
            yield trial

    def _work_for_each(self, row: tuple[str, str]) -> float:
        return len(self._waiting[row]) * self._waiting[row][0].cost / (1 + self._workers[row])
