"""`leafboard run` and `leafboard report`."""

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leafboard.cli.common import Texts, command, option
from leafboard.cli.parsing import split_sources
from leafboard.core.options import CompareOptions

if TYPE_CHECKING:
    from leafboard.plan.planning import Plan

_RESULTS = Path("leafboard-results")


@command(CompareOptions, grids=True)
def run(
    data: Annotated[
        Texts,
        typer.Argument(
            metavar="DATA...", help="Files, folders or built-in names; and perhaps a study."
        ),
    ] = None,
    study: Annotated[
        str | None, option("NAME", "A built-in study or a TOML file. Flags override it.")
    ] = None,
    **flags: Any,
) -> None:
    """Train and test classifiers, and rank them.

    Exits with 1 if a model failed or timed out, and with 2 on bad input.
    """
    from leafboard.api import run_plan
    from leafboard.console.terminal import console, say
    from leafboard.core.study_file import BUILT_IN_STUDIES, resolve
    from leafboard.plan.planning import make_plan
    from leafboard.store.drawn import PAGE

    flags["data"], file = split_sources(data or [], study, BUILT_IN_STUDIES)
    settings, options = resolve(file, flags)
    plan = make_plan(settings)
    out = options.out or _default_folder(plan)
    result = run_plan(plan, options.model_copy(update={"out": out}))
    say(f"Results are in {out}\n" + f"The report is {out / PAGE}\n" * options.report)
    console().print(result)
    raise typer.Exit(0 if result.ok else 1)


def _default_folder(plan: Plan) -> Path:
    """The same study always gets the same folder, and another study another."""
    facts = (sorted(trial.key for trial in plan.trials), plan.study.merge, plan.study.rank_by)
    name = re.sub(r"[^\w-]+", "_", plan.datasets[0].dataset.name).strip("_")[:60] or "data"
    return _RESULTS / f"{name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:6]}"


@command()
def report(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The folder of a run.")],
) -> None:
    """Redraw a run's figures and report.html.

    It needs only the folder, trains nothing, and prints the path of the page.
    """
    from leafboard.result import Result

    typer.echo(Result.read(folder).draw(folder))
