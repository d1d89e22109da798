"""Putting a label by each point of a scatter plot, clear of the other labels and points."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text

from leafboard.report.figures.style import FAINT
from leafboard_classifiers import Floats

# In inches: half a marker, and the gaps to try between a point and its label.
_MARKER, _GAPS = 0.045, np.array([0.065, 0.16, 0.26, 0.38])
_ANGLES = np.radians([0, 180, 90, 270, 35, 325, 145, 215, 65, 295, 115, 245])


def label_points(ax: Axes, points: Floats, labels: Sequence[Text], obstacles: Floats) -> None:
    """Move each of `labels` next to its point. Both arrays have shape (n, 2), in data units."""
    to_inches = ax.transData + ax.figure.dpi_scale_trans.inverted()
    spots, panel = to_inches.transform(points), ax.get_position()
    centres = to_inches.transform(obstacles)
    halves = np.full_like(centres, _MARKER)
    directions = np.tile(np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)]), (len(_GAPS), 1))
    gaps = np.repeat(_GAPS, len(_ANGLES))[:, None]
    for spot, label in zip(spots, labels, strict=True):
        half = np.array(label.get_window_extent().size) / ax.figure.dpi / 2 + 0.008
        near = spot + directions * gaps
        places = near + half * directions / np.abs(directions).max(axis=1, keepdims=True)
        overlap = (half + halves - np.abs(places[:, None] - centres)).clip(0).prod(axis=2).sum(1)
        outside = (places - half < panel.min) | (places + half - 0.1 > panel.max)
        best = int(np.argmin(overlap + outside.any(axis=1) + 1e-3 * gaps[:, 0]))
        label.set(position=to_inches.inverted().transform(places[best]), ha="center", va="center")
        centres, halves = np.vstack([centres, places[best]]), np.vstack([halves, half])
        if gaps[best, 0] > _GAPS[0]:
            leader = to_inches.inverted().transform([spot, near[best]])
            ax.plot(*leader.T, color=FAINT, linewidth=0.6, zorder=1.6)
