"""Running the real command."""

import subprocess
import sys
from pathlib import Path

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
