"""How many workers this machine can carry, and their work other than trials: maps and figures."""

from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import Any

import psutil
from loky import BrokenProcessPool, cpu_count

from leafboard.core.errors import StudyError
from leafboard.execute.slot import Slot, crash_note

# A worker with JAX and Keras loaded, and the copies of the data that a fit makes.
_WORKER_BYTES = 2**30
_COPIES_OF_DATA = 6
_CGROUPS = Path("/sys/fs/cgroup")
_OWN_CGROUPS = Path("/proc/self/cgroup")


def in_workers[T](
    function: Callable[..., T], calls: Sequence[tuple[Any, ...]], jobs: int, cache: bool = False
) -> Generator[tuple[int, T]]:
    """Each call's number with its result, as it ends. `cache` keeps what JAX compiles."""
    slots, idle = [Slot(cache) for _ in range(jobs)], SimpleQueue[Slot]()

    def call(number: int) -> tuple[int, T]:
        slot = idle.get()
        try:
            return number, slot.call(function, *calls[number])
        finally:
            idle.put(slot)

    for slot in slots:
        idle.put(slot)
    with ThreadPoolExecutor(jobs) as threads:
        try:
            ended = SimpleQueue[Future[tuple[int, T]]]()
            for number in range(len(calls)):
                threads.submit(call, number).add_done_callback(ended.put)
            for _ in calls:
                yield next_from(ended).result()
        except BrokenProcessPool as error:
            raise StudyError(f"leafboard {crash_note(error)}. Lower --jobs.") from None
        finally:
            for slot in slots:
                slot.close()


def next_from[T](queue: SimpleQueue[T]) -> T:
    """Its next item. On Windows, a wait with no time limit would not hear Ctrl-C."""
    while True:
        with suppress(Empty):
            return queue.get(timeout=0.2)


def default_jobs(data_bytes: int) -> int:
    """One worker for each core, as far as the memory of the machine and its container allows."""
    free = min(psutil.virtual_memory().available, *_left_in_container(), 2**62)
    return max(1, min(int(cpu_count()), free // (_WORKER_BYTES + _COPIES_OF_DATA * data_bytes)))


def _left_in_container() -> Iterator[int]:
    """Each memory limit on our control group and those above it, less what this process holds."""
    lines = _OWN_CGROUPS.read_text().splitlines() if _OWN_CGROUPS.exists() else []
    for _, controllers, path in (line.split(":", 2) for line in lines):
        group = Path(path.lstrip("/"))
        root, name = (
            (_CGROUPS / "memory", "memory.limit_in_bytes")
            if controllers
            else (_CGROUPS, "memory.max")
        )
        for file in (root / folder / name for folder in (group, *group.parents)):
            if file.exists() and (limit := file.read_text().strip()).isdigit():
                yield int(limit) - psutil.Process().memory_info().rss
