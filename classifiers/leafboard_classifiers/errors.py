"""The one error that naming or configuring a classifier raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class ModelError(ValueError):
    """A classifier cannot be found or set as asked. The message names the way out."""


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, with a leading space; or nothing."""
    by_lower_case = {option.lower(): option for option in known}
    nearest = get_close_matches(name.lower(), by_lower_case, n=1, cutoff=0.5)
    return f' Did you mean "{by_lower_case[nearest[0]]}"?' if nearest else ""
