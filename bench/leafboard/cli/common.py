"""What the commands share: flags made from the declared options, and exit codes."""

import inspect
import io
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from leafboard.cli.parsing import parse_merges, parse_settings
from leafboard.core.errors import TrainingError
from leafboard_datasets import LeafboardError, Option, declared

Texts = list[str] | None
Data = Annotated[str, typer.Argument(metavar="DATA", help="A file, a folder or a built-in name.")]
_PARSERS: dict[str, Callable[[list[str]], Any]] = {
    "models": ",".join,
    "settings": parse_settings,
    "merge": parse_merges,
}


def option(metavar: str, help: str, *names: str) -> Any:
    """An option whose help text states its default."""
    return typer.Option(*names, metavar=metavar, help=help, show_default=False)


def command[F: Callable[..., None]](
    options: type | None = None, grids: bool = False
) -> Callable[[F], F]:
    """Make a command. Its `**flags` are those of these declared options that the user gave.

    Bad input, or a file that cannot be used, ends it with exit code 2.
    """

    def decorate(function: F) -> F:
        @wraps(function)
        def guarded(**given: Any) -> None:
            # As with `python -m`, module:Class may name a module in the working directory.
            sys.path.append(str(Path.cwd()))
            # A Windows pipe takes the local code page, which may lack a letter of some name.
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(errors="backslashreplace")
            try:
                flags = {name: given.pop(name) for name in hints}
                flags |= {n: parse(flags[n]) for n, parse in _PARSERS.items() if flags.get(n)}
                function(**given, **{n: value for n, value in flags.items() if value is not None})
            except LeafboardError as error:
                _exit(str(error), 1 if isinstance(error, TrainingError) else 2)
            except BrokenPipeError:
                raise
            except OSError as error:
                _exit(": ".join(filter(None, [error.filename, error.strerror])) or str(error), 2)

        shown = declared(options).items() if options else ()
        hints = {name: _flag(name, o, grids) for name, o in shown if o.metavar is not None}
        own = [p for p in inspect.signature(function).parameters.values() if p.name != "flags"]
        kind = inspect.Parameter.KEYWORD_ONLY
        own += [inspect.Parameter(n, kind, default=None, annotation=h) for n, h in hints.items()]
        vars(guarded)["__signature__"] = inspect.Signature(own)
        guarded.__annotations__ = {parameter.name: parameter.annotation for parameter in own}
        return cast(F, guarded)

    return decorate


def _flag(name: str, own: Option, grids: bool) -> Any:
    """The annotation from which Typer makes an option's flag."""
    flag, metavar, text = own.flag or f"--{name.replace('_', '-')}", str(own.metavar), own.help
    if not metavar:
        text += f" Default: {'on' if own.default else 'off'}."
        switch = typer.Option(f"{flag}/--no-{flag[2:]}", help=text, show_default=False)
        return Annotated[bool | None, switch]
    if grids and name == "settings":
        text += " [A,B] tries each value."
    elif grids and own.per_candidate:
        text += " A,B compares." if own.commas else " Repeat it to compare."
    plain = own.type if own.type in (int | None, float | None) else str | None
    plain = Path | None if own.path else plain
    return Annotated[Texts if own.repeats else plain, option(metavar, text, flag)]


def _exit(message: str, code: int) -> None:
    from leafboard.console.terminal import say

    say(message, style="red")
    raise typer.Exit(code) from None
