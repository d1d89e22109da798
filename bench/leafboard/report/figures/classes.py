"""Where the errors fall: confusion matrices and each class's recall."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import QuadMesh
from matplotlib.ticker import PercentFormatter

from leafboard.console.terminal import percent
from leafboard.core.metrics import ratio
from leafboard.report.figures.canvas import Canvas, Chart, balanced
from leafboard.report.figures.marks import beside, name_columns, name_rows, shaded
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.style import MUTED, fitted, pitch

_MOST_NUMBERED, _MOST_NAMED = 12, 100


def confusion(card: Scorecard) -> Chart:
    """A matrix for each of the best candidates."""
    count, canvas = len(card.truth.classes), Canvas()
    ranked = card.ranked[: 16 if count <= _MOST_NUMBERED else 9 if count <= 32 else 1]
    least = min(0.8 * count, 2.6) if len(ranked) <= 2 else 1.3
    side = min(max(least, count * (0.2 if count <= _MOST_NUMBERED else 0.11)), 10)
    columns = balanced(len(ranked), max(1, min(4, int(8.6 / side))))
    titles = fitted([outcome.name for outcome in ranked], int(15 * side) - 6, 3)
    panels = canvas.grid(len(ranked), columns, (side, side), (0.14, pitch(titles) + 0.08))
    classes, size = fitted(card.truth.classes, 30, 1), min(7.5, 56 * side / count)
    for index, (ax, outcome) in enumerate(zip(panels, ranked, strict=True)):
        counts = outcome.predictions.confusion
        texts = np.where(counts > 0, counts.astype(str), "")
        digits = min(8, 92 * side / count / max(2, len(str(counts.max()))))
        shares = ratio(counts, counts.sum(axis=1, keepdims=True))
        mesh = shaded(ax, shares, texts if digits >= 4.5 else None, digits)
        ax.set_title(titles[index])
        ax.set_title(f"{percent(float(counts.trace() / counts.sum()))}%", loc="right", color=MUTED)
        if index % columns == 0 and count <= _MOST_NAMED:
            for row, name in enumerate(classes):
                beside(ax, 0, row, name, -3, ha="right", size=size)
        if index // columns == (len(ranked) - 1) // columns and count <= _MOST_NAMED:
            name_columns(ax, classes, side / count, size)
    bar = canvas.panel(0.09, min(side, 2), columns * (side + 0.14))
    _colour_bar(bar, mesh, "Share of the true class")
    subject = f"{card.subject(len(ranked))}. Rows are true classes, columns predicted."
    caption = (
        "Counts are pooled over folds and repeats, and shaded by their share of the row."
        " The figure beside each name is its CCR."
    )
    return canvas.finish("Confusion matrices", subject, caption)


def recall(card: Scorecard) -> Chart:
    """Each candidate's recall of each class."""
    names, classes, canvas = card.names, card.truth.classes, Canvas()
    rates, labels = card.recalls.loc[names].to_numpy(), fitted(names)
    width = min(float(np.clip(4.6 / len(classes), 0.25, 1.2)), 11 / len(classes))
    height = pitch(labels) * len(names)
    ax = canvas.panel(width * len(classes), height)
    texts = [["" if np.isnan(rate) else f"{100 * rate:.0f}" for rate in row] for row in rates]
    mesh = shaded(ax, rates, texts if width > 0.2 else None)
    name_rows(ax, labels)
    if len(classes) <= _MOST_NAMED:
        name_columns(ax, fitted(classes, 30, 1), width, min(7.5, 56 * width))
    if width <= 0.2:
        _colour_bar(canvas.panel(0.09, 1.5, width * len(classes) + 0.14), mesh, "Recall")
    caption = (
        "The percentage of each class's test samples that a candidate got right."
        " A pale column is a class that is hard for all; a blank one was never tested."
    )
    return canvas.finish("Recall of each class (%)", card.subject(len(names)), caption)


def _colour_bar(ax: Axes, mesh: QuadMesh, label: str) -> None:
    bar = ax.figure.colorbar(mesh, ax, label=label, ticks=[0, 0.5, 1], format=PercentFormatter(1))
    bar.ax.spines[:].set_visible(False)
