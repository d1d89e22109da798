"""`leafboard baseline` and `leafboard check`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leafboard.cli.common import command, option
from leafboard.core.options import WorkerOptions

if TYPE_CHECKING:
    from leafboard.gate.baseline import Baseline

Tolerance = Annotated[
    float | None,
    option(
        "POINTS",
        "The drop to allow, in CCR and in each class's recall. Default: from the seeds' spread.",
        "--tolerance",
    ),
]


@command(WorkerOptions)
def baseline(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The results of `leafboard run`.")],
    out: Annotated[Path, option("FILE", "The baseline to write.")],
    seeds: Annotated[
        int, typer.Option(min=3, metavar="N", help="Runs of each model that depends on the seed.")
    ] = 20,
    tolerance: Tolerance = None,
    **flags: Any,
) -> None:
    """Record a run's accuracy, for `leafboard check` to hold."""
    from leafboard.core.study import Options
    from leafboard.gate.baseline import Baseline
    from leafboard.gate.check import as_fraction
    from leafboard.gate.hold import from_run
    from leafboard.store.ownership import is_vacant

    if not is_vacant(out := out.expanduser()):
        Baseline.read(out)  # Only a baseline may be replaced.
    options = Options.of(**flags)
    _save(from_run(folder, seeds, as_fraction(tolerance), options), out)


@command(WorkerOptions)
def check(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="From `leafboard baseline`.")],
    seed: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="Seeds the models. Default: the baseline's."),
    ] = None,
    tolerance: Tolerance = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Do not check: hold today's scores from now on.")
    ] = False,
    junit: Annotated[Path | None, option("FILE", "Also write JUnit XML.")] = None,
    markdown: Annotated[Path | None, option("FILE", "Also write a Markdown summary.")] = None,
    **flags: Any,
) -> None:
    """Train a baseline's study again, and compare its accuracy.

    Exits with 1 on a regression, or a model that failed or vanished; with 2 if the data changed.
    """
    from leafboard.console.terminal import console
    from leafboard.core.study import Options
    from leafboard.gate import check as checking, formats
    from leafboard.gate.baseline import Baseline
    from leafboard.gate.formats import Reports
    from leafboard.gate.hold import renewed

    held, fraction = Baseline.read(file), checking.as_fraction(tolerance)
    options = Options.of(**flags)
    if accept:
        held.tolerance = held.tolerance if fraction is None else fraction
        held.study |= {} if seed is None else {"seed": seed}
        _save(renewed(held, options), file.expanduser())
        return
    reports = Reports(junit, markdown)
    try:
        found = checking.check(held, seed, fraction, options)
    except ValueError as error:
        reports.write(str(error))
        raise
    reports.write(found)
    console().print(*formats.terminal_view(found), sep="\n")
    raise typer.Exit(1 if found.failures else 0)


def _save(held: Baseline, path: Path) -> None:
    from leafboard.console.terminal import console, say
    from leafboard.gate.check import Check, held_rows
    from leafboard.gate.formats import terminal_view

    held.write(path)
    say(f"Wrote {path}")
    console().print(
        *terminal_view(Check(list(held_rows(held).values()), held.seeds), checked=False)
    )
