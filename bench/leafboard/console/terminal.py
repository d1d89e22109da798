"""Tables, numbers, messages and progress for the terminal. Users' text is never read as markup."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console, ConsoleOptions, RenderableType
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn
from rich.segment import Segment
from rich.table import Table
from rich.text import Text

from leafboard.core.metrics import NOT_RATES

_PIPE_WIDTH = 200
# Control characters, which a terminal would obey. Tabs and line breaks stay.
_CONTROLS = dict.fromkeys({*range(0x20), *range(0x7F, 0xA0)} - {0x09, 0x0A})


def harmless(text: str) -> str:
    """The text without control characters."""
    return text.translate(_CONTROLS)


class _Console(Console):
    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterable[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else segment._replace(text=harmless(segment.text))


def console(stderr: bool = False) -> Console:
    """A console that prints text as it is, and does not squeeze tables for a pipe or a file."""
    made = _Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=False)
    if not made.is_terminal and not made.is_jupyter:
        made.width = _PIPE_WIDTH
    return made


def say(message: str, style: str = "") -> None:
    """Print a line to standard error."""
    console(stderr=True).print(message, style=style, soft_wrap=True)


def table(
    headers: Sequence[str], rows: Iterable[Sequence[Any]], numeric: Sequence[str] = ()
) -> Table:
    """A plain table. Numbers are never wrapped or cut short; text is folded to fit."""
    made = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for header in headers:
        if header in numeric:
            made.add_column(Text(header), justify="right", no_wrap=True)
        else:
            made.add_column(Text(header), overflow="fold")
    for row in rows:
        made.add_row(*(cell if isinstance(cell, Text) else Text(str(cell)) for cell in row))
    return made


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


def percent(rate: float) -> str:
    """A rate as a percentage without its sign, or nothing where it does not exist."""
    return "" if math.isnan(rate) else f"{100 * rate:.1f}"


def seconds(duration: float) -> str:
    """A duration in a handy unit, or nothing where it does not exist."""
    if math.isnan(duration):
        return ""
    if duration < 1:
        return f"{1000 * duration:.0f} ms" if duration >= 0.001 else "<1 ms"
    return f"{duration:.1f} s" if duration < 100 else f"{duration / 60:.1f} min"


def shown(metric: str, value: float, unit: str = "") -> str:
    """A rate as a percentage followed by `unit`; any other metric as a plain number."""
    if pd.isna(value):
        return ""
    return f"{value:.3f}" if metric in NOT_RATES else percent(value) + unit
