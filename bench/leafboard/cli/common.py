"""What the commands share: options, and the exit code for bad input."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer


def option(metavar: str, help: str, *names: str) -> Any:
    """An option whose help text states its default."""
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


Texts = list[str] | None
Data = Annotated[str, typer.Argument(metavar="DATA", help="A file, a folder or a built-in name.")]
Label = Annotated[str | None, option("COL", 'The column of classes. Default: "label".', "--label")]
Group = Annotated[
    str | None,
    option(
        "COL,COL",
        'The plant, leaf or field, which no split may cut; or "none". Default: as the data shows.',
        "--group",
    ),
]
Split = Annotated[
    str | None, option("COL", 'A column of train and test, or of folds; or "none".', "--split")
]
Bands = Annotated[str | None, option("FIRST:LAST", "The first and last band columns.", "--bands")]
Classes = Annotated[str | None, option("A,B", "Keep only these classes.", "--classes")]
Sheet = Annotated[str | None, option("NAME", "The sheet or array of the spectra.", "--sheet")]
Mask = Annotated[Path | None, option("FILE", "A cube's label mask.", "--mask")]
White = Annotated[Path | None, option("FILE", "A cube's white reference.", "--white")]
Dark = Annotated[Path | None, option("FILE", "A cube's dark reference.", "--dark")]
Patch = Annotated[int | None, option("N", "Average a cube over N x N pixels.", "--patch")]
Vegetation = Annotated[
    float | None, option("NDVI", "Keep a cube's pixels from this NDVI up.", "--vegetation")
]
NoSafeguards = Annotated[
    bool,
    typer.Option(
        "--no-safeguards",
        help="Go by the columns' names alone: look for no groups, and train on ruined scans.",
    ),
]
Backbones = Annotated[
    str | None,
    option("NAME[:SIZE]", "For photographs: the pretrained network. A,B compares.", "--backbone"),
]
Weights = Annotated[Path | None, option("FILE", "That network's weights, offline.", "--weights")]
Jobs = Annotated[
    int | None, option("N", "Workers. Default: one a core, as memory allows.", "--jobs")
]
Timeout = Annotated[float | None, option("SECONDS", "Stop any trial after this.", "--timeout")]


def switched_off(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags, with each --no-X as X: False where it was given, and otherwise None."""
    switches = {name[3:]: False if on else None for name, on in flags.items() if name[:3] == "no_"}
    return {name: value for name, value in flags.items() if name[:3] != "no_"} | switches


@contextmanager
def command() -> Iterator[None]:
    """Run a command's body. Bad input, or a file that cannot be used, ends it with exit code 2."""
    from leafboard.errors import StudyError
    from leafboard.report.terminal import say
    from leafboard_classifiers import ModelError
    from leafboard_datasets import DataError

    # As with `python -m`, module:Class may name a module in the working directory.
    sys.path.append(str(Path.cwd()))
    try:
        yield
    except (DataError, ModelError, StudyError) as error:
        say(str(error), style="red")
        raise typer.Exit(2) from None
    except BrokenPipeError:
        raise
    except OSError as error:
        say(": ".join(filter(None, [error.filename, error.strerror])) or str(error), style="red")
        raise typer.Exit(2) from None
