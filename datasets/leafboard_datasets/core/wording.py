"""Match the names that people type, and put names into messages."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Sequence


def words(name: str) -> list[str]:
    """The words of a name in lower case: "LeafID:" gives ["leaf", "id"]."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKC", name))
    return re.findall(r"[^\W\d_]+|\d+", spaced.casefold())


def key(name: str) -> str:
    """A name without its letter case, spaces and punctuation."""
    return "".join(words(name))


def quoted(text: str) -> str:
    """Text in quotes, on one line and short enough for a message."""
    line = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return f'"{line[:57]}..."' if len(line) > 60 else f'"{line}"'


def listed(items: Sequence[object], most: int = 12) -> str:
    """A list in words, on one line. A long one ends in a count.

    >>> listed("abc"), listed("abcd", most=2), listed([])
    ('a, b and c', 'a, b and 2 more', 'none')
    """
    parts = [" ".join(str(item).split()) for item in items[:most]]
    parts += [f"{len(items) - most:,} more"] * (len(items) > most)
    return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]])) or "none"


def counted(number: int, noun: str, plural: str = "") -> str:
    """A number with its noun: "1 row", "2 rows"."""
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing where none is near."""
    spelled = {candidate.casefold(): candidate for candidate in known}
    nearest = difflib.get_close_matches(name.casefold(), spelled, n=1)
    return f" Did you mean {quoted(spelled[nearest[0]])}?" if nearest else ""
