"""The progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from leafboard.report.terminal import console


@contextmanager
def progress_bar(total: int, shown: bool, noun: str = "trials") -> Iterator[Callable[..., None]]:
    """Yields a function to call as each ends, with its name and perhaps a count."""
    columns = (BarColumn(), MofNCompleteColumn(), noun, TimeElapsedColumn())
    bar = Progress(
        *columns,
        TextColumn("{task.description}", markup=False, style="dim"),
        console=console(stderr=True),
        disable=not shown,
        refresh_per_second=4,
        redirect_stdout=False,
    )
    with bar:
        task = bar.add_task("", total=total)
        yield lambda name, count=1: bar.update(task, advance=count, description=name)
        bar.update(task, description="")
