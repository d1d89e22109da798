"""Running the real command."""

import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import psutil
from typer.testing import CliRunner

from leafboard.cli import app

PLUG_INS = Path(__file__).with_name("plug_ins.py")
COMMAND = [sys.executable, "-m", "leafboard"]


def leafboard(*arguments):
    """Run it in this process, which is quicker."""
    return CliRunner().invoke(
        app, [str(argument) for argument in arguments], catch_exceptions=False
    )


def leafboard_process(*arguments, **options):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, timeout=300, **options)


@contextmanager
def running(*arguments):
    """The command in the background. It hears Ctrl-C even where the test run ignores it."""
    ignored = signal.signal(signal.SIGINT, signal.default_int_handler)
    with subprocess.Popen([*COMMAND, *map(str, arguments)]) as process:
        signal.signal(signal.SIGINT, ignored)
        try:
            yield process
        finally:
            process.kill()


def wait_for(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def alive(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
