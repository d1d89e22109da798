"""Who is ahead: the leaderboard, and the metrics side by side."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from leafboard.core.metrics import METRIC_NAMES, NOT_RATES
from leafboard.report.figures.canvas import Canvas, Chart
from leafboard.report.figures.marks import beside, name_rows, numbers
from leafboard.report.figures.scorecard import Scorecard, axis_label
from leafboard.report.figures.style import INK, MUTED, TRACK, fitted, pitch
from leafboard.report.summary import SAME_FOR_TWO_CLASSES
from leafboard_datasets import Floats

_SIDE_BY_SIDE = ("ccr", "recall", "specificity", "fp_rate", "precision", "f_score", "auc")
_TIED, _GUIDE = "#faf5e4", "#00000012"


def leaderboard(card: Scorecard) -> Chart:
    """Each candidate's score with its interval."""
    names, metric, canvas = card.names, card.standings.metric, Canvas()
    labels, digits = fitted(names), 3 if metric in NOT_RATES else 1
    ax = canvas.panel(4.1, max(0.7, pitch(labels, 0.24) * len(names)))
    name_rows(ax, labels)
    for row, (name, (value, low, high)) in enumerate(zip(names, card.scores(names).T, strict=True)):
        if name in card.starred:
            ax.axhspan(row - 0.5, row + 0.5, color=_TIED, linewidth=0, zorder=0)
        ax.plot([low, high], [row, row], color=card.looks.colour(name), linewidth=1.8)
        ax.plot(value, row, clip_on=False, zorder=3, **card.looks.point(name))
        beside(ax, 1, row, f"{value:.{digits}f}", 32, ha="right", weight="bold")
        if not np.isnan(low):
            beside(ax, 1, row, f"{low:.{digits}f} to {high:.{digits}f}", 39, color=MUTED, size=7.5)
    legend: list[Artist] = [*card.looks.legend(names)]
    if card.starred:
        legend.append(Patch(color=_TIED, label="cannot be told from the best"))
    if metric == "ccr":
        guess: dict[str, Any] = {"color": MUTED, "linestyle": ":", "linewidth": 1}
        share = 100 * card.standings.majority[1]
        left, right = ax.get_xlim()
        # Far below every interval, the line would only squeeze them together.
        if share > left - 0.6 * (right - left):
            ax.plot([share] * 2, [-0.5, len(names) - 0.5], **guess)
            legend.append(Line2D([], [], label="majority class", **guess))
    if metric not in NOT_RATES:
        ax.set_xlim(max(ax.get_xlim()[0], 0), min(ax.get_xlim()[1], 100))
    ax.set_xlabel(f"{axis_label(metric)}, with its 95% interval")
    ax.grid(axis="x", color=_GUIDE)
    across = ax.get_yaxis_transform()
    ax.hlines(range(len(names)), 0, 1, _GUIDE, linewidth=0.5, transform=across, zorder=1)
    caption = f"{METRIC_NAMES[metric]} on the test samples, with its 95% interval."
    if card.starred:
        caption += (
            " Shaded rows cannot be told from the best by a paired test on the same samples,"
            " which can separate two candidates whose intervals overlap."
        )
    return canvas.finish("Leaderboard", card.subject(len(names)), caption, legend)


def metrics(card: Scorecard) -> Chart:
    """A column of bars for each metric, after Figure 4 of Benmouna et al. 2022."""
    names, canvas = card.names, Canvas()
    scores = {title: s for title, s in _columns(card, names) if not np.isnan(s[0]).all()}
    labels, rows, step = fitted(names, 28), np.arange(len(names)), 112
    height = pitch(labels, 0.27)
    ax = canvas.panel(0.82 * len(scores), height * len(names))
    colours = np.array([card.looks.colour(name) for name in names])
    for column, (title, (value, low, high)) in enumerate(scores.items()):
        left, has = column * step, ~np.isnan(value)
        y, bar = rows[has] + 0.055 / height, {"linewidth": 5.5, "capstyle": "butt"}
        ax.hlines(y, left, left + 100, TRACK, **bar)  # type: ignore[arg-type]
        ax.hlines(y, left, left + value[has], colours[has].tolist(), **bar)  # type: ignore[arg-type]
        ax.hlines(y, left + low[has], left + high[has], INK, linewidth=0.7)
        texts = [f"{v:.1f}" for v in value[has]]
        numbers(ax, [left + 3.4 * len(text) - 1 for text in texts], y - 0.11 / height, texts)
        ax.annotate(
            title, (left, 1), (0, 3), ax.get_xaxis_transform(), "offset points", va="bottom"
        )
    name_rows(ax, labels)
    ax.set(xlim=(0, step * len(scores) - 12), xticks=[])
    ax.set_xlabel("Percent, on bars from 0 to 100, with 95% intervals", color=MUTED)
    ax.spines["bottom"].set_visible(False)
    caption = (
        "A class's recall is the share of its samples that were found. A macro rate takes each"
        " class against the rest, and is the mean over the classes."
    )
    legend = card.looks.legend(names)
    return canvas.finish("Metrics side by side", card.subject(len(names)), caption, legend)


def _columns(card: Scorecard, names: list[str]) -> Iterator[tuple[str, Floats]]:
    """Each column's title, with its values and limits. Two classes each get their own recall."""
    classes = card.truth.classes if len(card.truth.classes) == 2 else []
    for metric in _SIDE_BY_SIDE:
        if not (classes and metric in SAME_FOR_TWO_CLASSES):
            yield METRIC_NAMES[metric].replace(" ", "\n"), card.scores(names, metric)
        elif metric == "recall":
            limits = np.array([card.standings.recall_intervals(name) for name in names])
            for code, title in enumerate(fitted(classes, 12)):
                recalls = card.recalls.loc[names, classes[code]]
                yield (
                    f"Recall of\n{title}",
                    100.0 * np.vstack([recalls.to_numpy(float), limits[:, code].T]),
                )
