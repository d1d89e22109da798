"""What every figure shares: the theme, each candidate's look, and labels that fit."""

import logging
import os
import re
import textwrap
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib.style
import seaborn as sns
from matplotlib.lines import Line2D
from rich.cells import cell_len

from leafboard.console.terminal import harmless
from leafboard.report.figures.fonts import fonts_for

INK, MUTED, FAINT, TRACK = "#1d2329", "#5c6670", "#b9c0c7", "#eceef1"
_BLUES = ["#ffffff", "#c9dff0", "#5b9fd0", "#0d5a9a", "#092c52"]
SHADES = sns.blend_palette(_BLUES, as_cmap=True).with_extremes(bad="#f4f4f4")
# Paul Tol's muted scheme, so that no class is taken for a family.
CLASS_COLOURS = (
    *("#332288", "#44aa99", "#cc6677", "#999933"),
    *("#88ccee", "#882255", "#ddcc77", "#117733"),
)
DASHES = ("-", (0, (4, 1.5)), (0, (1, 1.2)), (0, (5, 1.2, 1, 1.2)), (0, (2, 2.5)), (0, (9, 2)))

_SAFE = sns.color_palette("colorblind").as_hex()
_FAMILIES = {
    "classic": (_SAFE[0], "o"),
    "hybrid-ann": (_SAFE[1], "s"),
    "cnn": (_SAFE[2], "^"),
    "attention": (_SAFE[4], "D"),
    "graph": (_SAFE[3], "v"),
    "ensemble": (_SAFE[9], "p"),
    "plug-in": ("#6f6f6f", "X"),
}
_SPARE = ((_SAFE[5], "P"), ("#332288", "h"), ("#882255", "<"), ("#999933", ">"))
_THEME = {
    "font.size": 8,
    **dict.fromkeys(["axes.labelsize", "axes.titlesize", "legend.fontsize"], 8),
    "legend.title_fontsize": 8,
    **dict.fromkeys(["xtick.labelsize", "ytick.labelsize"], 7.5),
    **dict.fromkeys(["text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"], INK),
    **dict.fromkeys(["axes.edgecolor", "xtick.color", "ytick.color"], FAINT),
    **dict.fromkeys(["axes.spines.top", "axes.spines.right", "legend.frameon"], False),
    **dict.fromkeys(["xtick.major.size", "ytick.major.size"], 2.5),
    **dict.fromkeys(["axes.linewidth", "grid.linewidth"], 0.7),
    "grid.color": TRACK,
    "lines.linewidth": 1.3,
    "axes.titlelocation": "left",
    "axes.titlepad": 4,
    # A fixed place spares measuring every tick for each title.
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "text.hinting": "no_hinting",
    # Dollar signs in a class's name are text, not mathematics.
    "text.parse_math": False,
}


@contextmanager
def theme(names: Iterable[str]) -> Iterator[None]:
    """Our style, whatever the user's, in fonts that can write `names`."""
    lettering = {"font.family": fonts_for(frozenset("".join(names)))}
    styles = ["default", sns.axes_style("ticks"), sns.plotting_context("paper"), _THEME, lettering]
    log = logging.getLogger("matplotlib.font_manager")
    was_disabled, log.disabled = log.disabled, True
    try:
        with matplotlib.style.context(styles), warnings.catch_warnings():
            warnings.filterwarnings(
                "ignore", "Glyph .* missing from|.* does not support .* natively"
            )
            yield
    finally:
        log.disabled = was_disabled


class Looks:
    """One colour and one marker for each family of a study."""

    def __init__(self, rows: Sequence[dict[str, Any]]) -> None:
        self.family = {row["candidate"]: row["family"] for row in rows}
        others = sorted(set(self.family.values()) - _FAMILIES.keys())
        self._marks = _FAMILIES | {f: _SPARE[i % len(_SPARE)] for i, f in enumerate(others)}

    def colour(self, candidate: str) -> str:
        """Its family's colour."""
        return str(self._marks[self.family[candidate]][0])

    def point(self, candidate: str) -> dict[str, Any]:
        """The arguments that plot its marker."""
        marker = self._marks[self.family[candidate]][1]
        size = 5.5 if marker in "sD" else 6.5 if marker == "o" else 7.5
        edge = {"markeredgecolor": "white", "markeredgewidth": 0.6}
        return {"color": self.colour(candidate), "marker": marker, "markersize": size, **edge}

    def distinct(self, candidates: Sequence[str], most: int) -> int:
        """How many of the first, up to `most`, get lines that differ."""
        seen = Counter[str]()
        for index, name in enumerate(candidates[:most]):
            seen[self.family[name]] += 1
            if max(seen.values()) > len(DASHES):
                return index
        return seen.total()

    def lines(self, candidates: Sequence[str]) -> list[dict[str, Any]]:
        """The arguments that plot each one's line: solid for the first of a family, then dashed."""
        seen, styles = Counter[str](), []
        for name in candidates:
            dashes = DASHES[seen[self.family[name]] % len(DASHES)]
            styles.append({"color": self.colour(name), "linestyle": dashes})
            seen[self.family[name]] += 1
        return styles

    def legend(self, candidates: Sequence[str]) -> list[Line2D]:
        """An entry for each family among them."""
        member = {self.family[name]: name for name in candidates}
        return [
            Line2D([], [], linestyle="", label=fitted([family])[0], **self.point(member[family]))
            for family in self._marks
            if family in member
        ]


def fitted(names: Sequence[str], width: int = 36, lines: int = 2) -> list[str]:
    """Names wrapped to `width` letters. Longer ones lose their middle, but not what parts them.

    >>> fitted(["lda", "leaves cut early in the month", "leaves cut late in the month"], 18, 1)
    ['lda', '…early i…he month', '…late in the month']
    """
    names = [harmless(" ".join(name.split())) for name in names]
    short = [_fitted(name, width, lines) for name in names]
    for text in {text for text, uses in Counter(short).items() if uses > 1}:
        alike = [index for index, other in enumerate(short) if other == text]
        shared = os.path.commonprefix([names[index] for index in alike])  # noqa: RUF071
        start = max(0, len(shared) - width * lines // 4)
        start = shared.find(" ", start) + 1 or start
        for index in alike:
            short[index] = _fitted(f"…{names[index][start:]}", width, lines)
    uses = Counter(short)
    return [text if uses[text] == 1 else f"{text} [{n}]" for n, text in enumerate(short, start=1)]


def pitch(labels: Sequence[str], least: float = 0.22) -> float:
    """The inches from one row to the next that these labels need."""
    return max(least, 0.05 + 0.125 * max(label.count("\n") + 1 for label in labels))


class _Wrapper(textwrap.TextWrapper):
    """Also breaks after an underscore, a comma or a bracket, as the names of columns need."""

    wordsep_re = re.compile(r"(\s+|(?<=[_,(/-])(?![_\d]))")


def _fitted(name: str, width: int, lines: int) -> str:
    # Chinese and Japanese characters are twice as wide.
    width = max(1, round(width * len(name) / max(cell_len(name), 1)))
    wrap = _Wrapper(width).wrap
    wrapped, kept = wrap(name), min(len(name), width * lines - 1) // 2
    while len(wrapped) > lines and kept:
        wrapped = wrap(f"{name[:kept].rstrip()}…{name[-kept:].lstrip()}")
        kept -= 1
    return "\n".join(wrapped)
