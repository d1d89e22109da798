"""The order of trials: the longest first, and each worker keeping to what it has compiled."""

import threading
from collections import Counter, deque
from collections.abc import Iterator, Sequence

from leafboard.plan.trials import Trial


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
