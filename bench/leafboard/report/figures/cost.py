"""What accuracy costs: the score against the time of a fit, with the Pareto front."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from leafboard.core.metrics import METRIC_NAMES
from leafboard.report.figures.canvas import Canvas, Chart
from leafboard.report.figures.marks import beside
from leafboard.report.figures.scorecard import MOST_ROWS, Scorecard, axis_label
from leafboard.report.figures.style import FAINT, MUTED, fitted, pitch
from leafboard_datasets import Floats, Mask

_MOST_LETTERS_IN_PLACE, _LONGEST_IN_PLACE = 200, 24
# In inches: half a marker, and the gaps to try between a point and its label.
_MARKER, _GAPS = 0.045, np.array([0.065, 0.16, 0.26, 0.38])
_ANGLES = np.radians([0, 180, 90, 270, 35, 325, 145, 215, 65, 295, 115, 245])


def against_time(card: Scorecard) -> Chart | None:
    """Each candidate as a point, named in place; or numbered, where names would crowd."""
    names, metric, canvas = list(card.standings.ranks), card.standings.metric, Canvas()
    if len(names) < 2:
        return None
    seconds = card.board.set_index("candidate").loc[names, "fit_s"].to_numpy(float).clip(1e-4)
    points = np.column_stack([seconds, card.scores(names)[0]])
    front = pareto_front(seconds, card.standings.sign * points[:, 1])
    named = np.flatnonzero(front | (np.arange(len(names)) < MOST_ROWS))
    labels = fitted([names[index] for index in named], 44)
    lengths = [len(label) for label in labels]
    crowded = sum(lengths) > _MOST_LETTERS_IN_PLACE or max(lengths) > _LONGEST_IN_PLACE
    height = max(3.2, (pitch(labels, 0) - 0.03) * len(named) * crowded)
    ax = canvas.panel(4.4 if crowded else 5.6, height)
    _axes(ax, seconds, axis_label(metric))
    corners = points[front][np.argsort(seconds[front])]
    stairs = np.vstack([corners, [ax.get_xlim()[1], corners[-1, 1]]]).repeat(2, axis=0)
    stairs = np.column_stack([stairs[1:, 0], stairs[:-1, 1]])
    (line,) = ax.plot(*stairs.T, color=MUTED, linewidth=1, label="Pareto front")
    for name, point in zip(names, points, strict=True):
        ax.plot(*point, zorder=3, **card.looks.point(name))
    ax.set_ylim(ax.get_ylim())
    texts = []
    for row, (index, label) in enumerate(zip(named, labels, strict=True)):
        style = {"weight": "bold" if front[index] else "normal", "size": 7.5}
        texts.append(ax.text(0, 0, str(index + 1) if crowded else label, style))
        if crowded:
            y = np.interp(row, [-0.5, max(len(named), 10) - 0.5], ax.get_ylim()[::-1])
            beside(ax, 1, y, str(index + 1), 26, ha="right", **style)
            beside(ax, 1, y, label, 31, **style)
    along = (
        np.geomspace(stairs[:-1, 0], stairs[1:, 0], 40),
        np.linspace(stairs[:-1, 1], stairs[1:, 1], 40),
    )
    label_points(ax, points[named], texts, np.vstack([points, np.dstack(along).reshape(-1, 2)]))
    caption = (
        "Mean time to fit on one thread, without compiling, on a logarithmic scale."
        " No candidate is both quicker and better than one on the Pareto front, named in bold."
    )
    heading = f"{METRIC_NAMES[metric]} against training time"
    return canvas.finish(heading, card.subject(), caption, [*card.looks.legend(names), line])


def pareto_front(costs: Floats, merits: Floats) -> Mask:
    """Which points no other matches on both counts and beats on one.

    >>> pareto_front(np.array([1, 2, 3, 4]), np.array([5, 4, 9, 9])).tolist()
    [True, False, True, False]
    """
    matched = (costs <= costs[:, None]) & (merits >= merits[:, None])
    front: Mask = ~np.any(matched & ~matched.T, axis=1)
    return front


def _axes(ax: Axes, seconds: Floats, score: str) -> None:
    def duration(s: float, _: object) -> str:
        return f"{1000 * s:g} ms" if s < 1 else f"{s:,.0f} s"

    ax.set(xscale="log", xlim=(seconds.min() / 2, seconds.max() * 2.5), ymargin=0.1)
    ax.set(xlabel="Time for one fit", ylabel=score)
    ax.xaxis.set_major_locator(LogLocator(subs=[1] if np.ptp(np.log10(seconds)) > 2 else [1, 2, 5]))
    ax.xaxis.set_major_formatter(FuncFormatter(duration))
    ax.xaxis.set_minor_locator(NullLocator())
    ax.grid()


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
