"""`leafboard report`."""

from pathlib import Path
from typing import Annotated

import typer

from leafboard.cli.common import command


def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")],
) -> None:
    """Redraw a run's figures and report.html.

    It needs only the folder, trains nothing, and prints the path of the page.
    """
    with command():
        from leafboard.result import Result

        typer.echo(Result.read(folder).draw(folder))
