"""The progress bar, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from leafboard.report.terminal import console


@contextmanager
def progress_bar(total: int, shown: bool) -> Iterator[Callable[[str], None]]:
    """Yields a function to call as each trial ends, with its name."""
    columns = (BarColumn(), MofNCompleteColumn(), "trials", TimeElapsedColumn())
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
        yield lambda name: bar.update(task, advance=1, description=name)
        bar.update(task, description="")
