"""An option is declared once, as a field of a TypedDict with its help text below it.

Editors and type checkers read that declaration as it stands. Signatures, flags, study files and
keys are made from `declared`.
"""

import ast
import inspect
import re
import sys
from collections.abc import Callable, Mapping
from functools import cache, wraps
from itertools import pairwise
from typing import Any, NamedTuple, cast, get_args, get_type_hints


class Option(NamedTuple):
    """What there is to know of an option.

    Attributes:
        metavar: What `--help` calls its value. Empty for a switch, and None if it has no flag.
        default: Its value where it is left out, or is None.
        flag: Its flag, if that is not made from its name.
        repeats: Whether the flag may be given several times.
        path: Whether it names a file, which a study file or a baseline gives relative to itself.
        commas: Whether "a,b" stands for a list, as one value does.
        per_candidate: Whether a list of values makes a candidate for each.
        stored: The type that pydantic checks it against, if not its own. For a list, each item's.
        valid: A test of a value, and what the value must be, in words.
        type: As declared.
        help: As declared.
    """

    metavar: str | None
    default: Any = None
    flag: str | None = None
    repeats: bool = False
    path: bool = False
    commas: bool = False
    per_candidate: bool = False
    stored: Any = None
    valid: tuple[Callable[[Any], bool], str] | None = None
    type: Any = None
    help: str = ""


@cache
def declared(kind: type) -> Mapping[str, Option]:
    """Each option of a TypedDict, by name."""
    options = {}
    for name, hint in get_type_hints(kind, include_extras=True).items():
        own, option = get_args(hint)
        # A TypedDict forgets which of its bases a field came from.
        helps = _helps(kind.__module__) | _helps(f"{__package__}.options")
        options[name] = option._replace(type=own, help=helps[name])
    return options


def with_options[F: Callable[..., Any]](function: F) -> F:
    """Spell a function's `**options: Unpack[...]` out, in its signature and in its docstring."""
    signature = inspect.signature(function)
    *own, rest = signature.parameters.values()
    options = declared(*get_args(rest.annotation))
    own += [
        inspect.Parameter(name, rest.KEYWORD_ONLY, default=None, annotation=option.type)
        for name, option in options.items()
    ]

    @wraps(function)
    def checked(*arguments: Any, **given: Any) -> Any:
        for name in given.keys() - {parameter.name for parameter in own}:
            raise TypeError(f"{function.__name__}() got an unexpected keyword argument '{name}'")
        return function(*arguments, **given)

    lines = "".join(f"\n    {name}: {option.help}" for name, option in options.items())
    text = str(inspect.getdoc(function))
    checked.__doc__ = re.sub(r"Args:(\n .*)*", lambda section: section[0] + lines, text)
    vars(checked)["__signature__"] = signature.replace(parameters=own)
    return cast(F, checked)


@cache
def _helps(module: str) -> dict[str, str]:
    """The text below each annotated name in a module's classes. Python itself discards it."""
    tree = ast.parse(inspect.getsource(sys.modules[module]))
    return {
        ast.unparse(field.target): " ".join(ast.literal_eval(text.value).split())
        for kind in tree.body
        if isinstance(kind, ast.ClassDef)
        for field, text in pairwise(kind.body)
        if isinstance(field, ast.AnnAssign) and isinstance(text, ast.Expr)
    }
