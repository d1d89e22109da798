"""A class map as a picture with a legend."""

import math
import textwrap
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from leafboard.predict.class_map import ClassMap
from leafboard.predict.outputs import MAP_MARK, writing
from leafboard.report.figures.style import theme
from leafboard_datasets import counted

_NO_CLASS_NEAR_FAR = np.array([[255] * 3, [215] * 3, [0] * 3], np.uint8)
_FEWEST_DOTS, _MOST_DOTS, _DPI = 600, 2400, 150
_LEGEND_ROWS = 24
# In inches.
_TITLE_WIDTH, _GAP = 3.5, 0.6


def draw_map(class_map: ClassMap, title: str, path: Path) -> None:
    """Draw the classes and, beside them, any pixels that are far from the training data."""
    rows, columns = class_map.values.shape
    step = math.ceil(max(rows, columns) / _MOST_DOTS)
    values, far = class_map.values[::step, ::step], class_map.far[::step, ::step]
    panels = {textwrap.fill(title[:150], 50): class_map.palette[values]}
    if flagged := int(class_map.far.sum()):
        name = f"Far from the training data, in black: {counted(flagged, 'pixel')}"
        panels[name] = _NO_CLASS_NEAR_FAR[(values > 0) * (1 + far)]
    # A whole number of dots for each pixel, so that none is lost or widened.
    height, width = np.array(values.shape) * math.ceil(_FEWEST_DOTS / max(values.shape)) / _DPI
    whole = (max(width, _TITLE_WIDTH) + _GAP) * len(panels)
    extent = (-0.5, columns - 0.5, rows - 0.5, -0.5)
    with theme([title, *class_map.names]):
        figure = Figure(figsize=(whole, height), dpi=_DPI)
        for i, (name, picture) in enumerate(panels.items()):
            ax = figure.add_axes((i / len(panels), 0, width / whole, 1))
            ax.imshow(picture, interpolation="nearest", extent=extent, aspect="auto")
            ax.set_title(name, loc="left")
            ax.locator_params(integer=True, min_n_ticks=1)
            ax.grid(visible=False)
        _add_legend(figure, class_map, right=-_GAP / whole)
        with writing(path) as file:
            figure.savefig(file, format="png", bbox_inches="tight", metadata={"Software": MAP_MARK})


def _add_legend(figure: Figure, class_map: ClassMap, right: float) -> None:
    names, palette = ["no class", *class_map.names], class_map.palette
    shares = np.bincount(class_map.values.ravel(), minlength=len(names)) / class_map.values.size
    shown = [*range(1, len(names)), *([0] if shares[0] else [])]
    figure.legend(
        [Patch(facecolor=palette[k] / 255, edgecolor="0.5") for k in shown],
        [textwrap.fill(f"{names[k][:120]} ({shares[k]:.1%})", 40) for k in shown],
        loc="upper right",
        bbox_to_anchor=(right, 1),
        ncols=math.ceil(len(shown) / _LEGEND_ROWS),
        frameon=False,
    )
