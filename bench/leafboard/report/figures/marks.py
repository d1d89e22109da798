"""Marks that several figures make: rows of names, shaded tables and keys."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection, QuadMesh
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.textpath import TextPath
from matplotlib.transforms import Affine2D

from leafboard.report.figures.fonts import BUNDLED
from leafboard.report.figures.style import INK, SHADES
from leafboard_datasets import Floats


def name_rows(ax: Axes, labels: Sequence[str]) -> None:
    """Name rows 0, 1, ... from the top down."""
    ax.set_ylim(len(labels) - 0.5, -0.5)
    ax.set_yticks([])
    ax.spines["left"].set_visible(False)
    # Plain text costs a fifth of what a tick does.
    for row, label in enumerate(labels):
        beside(ax, 0, row, label, -5, ha="right")


def name_columns(
    ax: Axes, labels: Sequence[str], inches: float, size: float = 7.5, first: int = 0
) -> None:
    """Name the columns from `first` on, each `inches` wide, at a slant where they would touch."""
    level = max(map(len, labels)) * size / 115 < inches
    slant: dict[str, Any] = {
        "rotation": 50 if inches > 0.17 else 90,
        "ha": "right",
        "rotation_mode": "anchor",
        "va": "center",
    }
    style = {"ha": "center", "va": "top"} if level else slant
    for column, label in enumerate(labels, start=first):
        place = ((column, 0), (0, -3 if level else -4), ax.get_xaxis_transform(), "offset points")
        ax.annotate(label, *place, size=size, **style)


def beside(ax: Axes, side: float, y: float, text: str, points: float, **style: Any) -> None:
    """Write level with `y`, this many points right of the left (0) or right (1) edge."""
    style = {"va": "center_baseline" if "\n" not in text else "center", "linespacing": 1.05} | style
    ax.annotate(text, (side, y), (points, 0), ax.get_yaxis_transform(), "offset points", **style)


def numbers(
    ax: Axes, x: Any, y: Any, texts: Sequence[str], size: float = 7, colours: Any = INK
) -> None:
    """Centre a number on each point. As one collection, hundreds cost what a few texts do."""
    drawn = PathCollection(
        [_outline(text) for text in texts],
        offsets=np.column_stack([x, y]),
        offset_transform=ax.transData,
        transform=Affine2D().scale(size / 72) + ax.figure.dpi_scale_trans,
        facecolors=colours,
        linewidths=0,
        zorder=3,
        clip_on=False,
        in_layout=False,
    )
    drawn.set_snap(False)
    ax.add_collection(drawn, autolim=False)


def shaded(ax: Axes, shares: Floats, texts: Any = None, size: float = 7) -> QuadMesh:
    """A table of shares from 0 to 1, with `texts` of the same shape in its cells."""
    rows, columns = shares.shape
    edges = np.arange(columns + 1) - 0.5, np.arange(rows + 1) - 0.5
    # Not `sns.heatmap`, which draws the whole figure again for each panel.
    mesh = ax.pcolormesh(*edges, shares, cmap=SHADES, vmin=0, vmax=1, rasterized=shares.size > 2500)
    ax.set(xticks=[], yticks=[], ylim=(rows - 0.5, -0.5))
    ax.spines[:].set_visible(True)
    if texts is not None:
        y, x = np.nonzero(np.array(texts) != "")
        colours = np.where(shares[y, x] > 0.57, "white", INK).tolist()
        numbers(ax, x, y, np.array(texts)[y, x].tolist(), size, colours)
    return mesh


def key(ax: Axes, labels: Sequence[str], styles: Sequence[dict[str, Any]], title: str = "") -> None:
    """A legend of lines, right of the panel."""
    ax.legend(
        handles=[Line2D([], [], label=n, **style) for n, style in zip(labels, styles, strict=True)],
        title=title,
        alignment="left",
        loc="upper left",
        bbox_to_anchor=(1.03, 1),
        borderaxespad=0,
        handlelength=3.2,
    )


@cache
def _outline(text: str) -> Path:
    """The text at a size of 1, centred on the height of a digit."""
    path = TextPath((0, 0), text, size=1, prop=FontProperties(family=BUNDLED))
    x = np.asarray(path.vertices)[np.asarray(path.codes) != Path.CLOSEPOLY, 0]
    return path.transformed(Affine2D().translate(-(x.min() + x.max()) / 2, -0.365))
