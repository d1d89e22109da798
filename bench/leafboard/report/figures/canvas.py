"""A figure laid out in inches.

Panels keep their size, and the page grows around them. So no name, however long, squeezes a plot,
and one measuring pass replaces the several that Matplotlib's layout engines make.
"""

import math
import textwrap
from collections.abc import Sequence
from typing import Any, NamedTuple

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Affine2D, Bbox

from leafboard.report.figures.style import MUTED, fitted

DPI = 200
_MARGIN = 0.12
_LEAST_WIDTH = 4.2
Pair = tuple[float, float]


class Chart(NamedTuple):
    """A finished figure, with what a reader needs to know about it."""

    figure: Figure
    heading: str
    caption: str


class Canvas:
    """Takes panels at positions right of and below its origin."""

    def __init__(self) -> None:
        # While it is one inch square, fractions of the figure are inches.
        self.figure = Figure(figsize=(1, 1), dpi=DPI)
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()  # type: ignore[no-untyped-call]
        self._origin = Affine2D()
        self._inches = self._origin + self.figure.dpi_scale_trans

    def panel(self, width: float, height: float, left: float = 0, top: float = 0) -> Axes:
        """New axes."""
        return self.figure.add_axes((left, -top - height, width, height))

    def grid(self, count: int, columns: int, size: Pair, gaps: Pair, top: float = 0) -> list[Axes]:
        """`count` panels of one size, row by row."""
        across, down = size[0] + gaps[0], size[1] + gaps[1]
        places = [(i % columns * across, top + i // columns * down) for i in range(count)]
        return [self.panel(*size, *place) for place in places]

    def finish(
        self, heading: str, subject: str, caption: str, legend: Sequence[Artist] = ()
    ) -> Chart:
        """Put the title above and the legend below, and fit the page around it all."""
        box = self.figure.get_tightbbox(self._renderer)
        width = max(box.width, _LEAST_WIDTH)
        lines = textwrap.fill(subject, int(15 * width))
        added = [self._extent(self._text(box.x0, box.y1 + 0.13, lines, color=MUTED))]
        title = self._text(box.x0, added[0].y1 + 0.04, heading, size=10.5, weight="bold")
        added.append(self._extent(title))
        if legend:
            added.append(self._extent(self._legend(legend, box, width)))
        page = Bbox.union([box, *added]).padded(_MARGIN)
        self._origin.translate(-page.x0, -page.y0)
        onto_page = self._origin + Affine2D().scale(1 / page.width, 1 / page.height)
        for ax in self.figure.axes:
            ax.set_position(ax.get_position(original=True).transformed(onto_page))
        self.figure.set_size_inches(page.width, page.height)
        return Chart(self.figure, heading, caption)

    def _legend(self, entries: Sequence[Artist], box: Bbox, width: float) -> Artist:
        room = sum(0.5 + 0.062 * len(str(entry.get_label())) for entry in entries)
        return self.figure.legend(
            handles=entries,
            loc="upper center",
            bbox_to_anchor=((box.x0 + box.x1) / 2, box.y0 - 0.06),
            bbox_transform=self._inches,
            ncols=balanced(len(entries), max(1, int(len(entries) * width / room))),
            columnspacing=1.3,
            handletextpad=0.4,
            handlelength=1.6,
            borderaxespad=0,
        )

    def _text(self, x: float, y: float, text: str, **style: Any) -> Artist:
        return self.figure.text(x, y, text, transform=self._inches, va="bottom", **style)

    def _extent(self, artist: Artist) -> Bbox:
        extent: Bbox = artist.get_window_extent(self._renderer)
        return extent.transformed(self.figure.dpi_scale_trans.inverted())


def balanced(count: int, most: int) -> int:
    """The columns, up to `most`, that fill the fewest rows most evenly.

    >>> balanced(5, 4)
    3
    """
    return math.ceil(count / math.ceil(count / most))


def titled(panels: Sequence[Axes], names: Sequence[str], inches: float) -> None:
    """Give each panel its name, fitted to its width."""
    for ax, name in zip(panels, fitted(names, int(15 * inches)), strict=True):
        ax.set_title(name)
