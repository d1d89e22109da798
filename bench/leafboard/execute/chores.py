"""Work other than trials, shared among worker processes: feature maps and figures."""

from collections.abc import Callable, Generator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from queue import SimpleQueue
from typing import Any, TypeVar

from loky import BrokenProcessPool

from leafboard.errors import StudyError
from leafboard.execute.slot import Slot, crash_note

T = TypeVar("T")


def in_workers(
    function: Callable[..., T], calls: Sequence[tuple[Any, ...]], jobs: int, cache: bool = False
) -> Generator[tuple[int, T], None, None]:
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
            for future in as_completed([threads.submit(call, n) for n in range(len(calls))]):
                yield future.result()
        except BrokenProcessPool as error:
            raise StudyError(f"leafboard {crash_note(error)}. Lower --jobs.") from None
        finally:
            for slot in slots:
                slot.close()
