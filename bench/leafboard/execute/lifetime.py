"""The life of a worker process: its start, its memory, and the end of it and of its children."""

import os
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil

MARK = "LEAFBOARD_WORKER"
"""An environment variable with a value for each worker, which all that it starts inherits."""
_WATCH_SECONDS = 0.05


class Memory:
    """The most bytes that this process has held since `peak` was last set."""

    peak = 0


def kill_descendants(mark: str) -> None:
    """Kill every other process with this worker's mark, even one that has left its parent."""
    for pid in set(psutil.pids()) - {psutil.Process().pid}:
        with suppress(psutil.Error, OSError):
            process = psutil.Process(pid)
            if process.environ().get(MARK) == mark:
                # A child may have been given an environment of its own.
                for each in (*process.children(recursive=True), process):
                    with suppress(psutil.Error):
                        each.kill()


def start(parent: int) -> None:
    """Set a new worker up."""
    # The parent answers Ctrl-C, and its standard output is for tables alone.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)
    # When memory runs out, Linux should kill a worker, which costs one trial, and not the run.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    threading.Thread(target=_watch, args=(psutil.Process(parent),), daemon=True).start()


def _watch(parent: psutil.Process) -> None:
    """Sample this process's memory, and end it, with its children, when the parent is gone."""
    me = psutil.Process()
    try:
        while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
            Memory.peak = max(Memory.peak, me.memory_info().rss)
            time.sleep(_WATCH_SECONDS)
    finally:
        kill_descendants(os.environ[MARK])
        for process in (*me.children(recursive=True), me):
            process.kill()
