"""Finding installed fonts for names in any script."""

import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font

from leafboard.console.terminal import say

BUNDLED = "DejaVu Sans"


@cache
def fonts_for(characters: frozenset[str]) -> list[str]:
    """Matplotlib's own font, then installed ones for the characters that it lacks."""
    own = font_manager.findfont(font_manager.FontProperties(family=BUNDLED))
    drawn = {c for c in characters if unicodedata.category(c)[0] not in "CZ"}
    families, missing = [BUNDLED], _lacking(font_manager.get_font(own), drawn)
    for font in _installed() if missing else ():
        if (still := _lacking(font, missing)) != missing:
            font_manager.fontManager.addfont(str(font.fname))
            families.append(font.family_name)
            if not (missing := still):
                break
    if missing:
        say(
            f"No installed font has {' '.join(sorted(missing)[:5])}, so the figures show boxes. "
            "Install one, such as Noto Sans, and redraw them with `leafboard report`.",
            "yellow",
        )
    return families


def _lacking(font: FT2Font, characters: set[str]) -> set[str]:
    return {c for c in characters if not font.get_char_index(ord(c))}


def _installed() -> Iterator[FT2Font]:
    """Plain sans-serif fonts first. Matplotlib's own list misses those installed since it began."""

    def plainness(path: str) -> tuple[bool, bool, str]:
        name = Path(path).stem.lower()
        return "sans" not in name, "-" in name and not name.endswith("-regular"), name

    for path in sorted(font_manager.findSystemFonts(), key=plainness):
        with suppress(OSError, RuntimeError):
            font = FT2Font(path)
            if font.scalable and "lastresort" not in font.family_name.replace(" ", "").lower():
                yield font
