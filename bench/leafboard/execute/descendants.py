"""Ending the processes that a plug-in started, even those that have left their parent."""

from contextlib import suppress

import psutil

MARK = "LEAFBOARD_WORKER"
"""An environment variable with a value for each worker, which all that it starts inherits."""


def kill_descendants(mark: str) -> None:
    """Kill every other process that carries this worker's mark."""
    for pid in set(psutil.pids()) - {psutil.Process().pid}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK) == mark:
                # A child may have been given an environment of its own.
                for each in (*process.children(recursive=True), process):
                    with suppress(psutil.Error):
                        each.kill()
