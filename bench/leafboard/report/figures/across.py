"""Several datasets at once: the critical-difference diagram, and every score in one table."""

import math
from collections.abc import Sequence

import numpy as np
import pandas as pd

from leafboard.console.terminal import shown
from leafboard.core.metrics import METRIC_NAMES, ratio
from leafboard.report.figures.canvas import Canvas, Chart
from leafboard.report.figures.marks import name_columns, name_rows, shaded
from leafboard.report.figures.scorecard import MOST_ROWS, Scorecard, axis_label
from leafboard.report.figures.style import INK, MUTED, fitted, pitch
from leafboard.score.intervals import ALPHA
from leafboard_datasets import Mask


def critical_difference(cards: Sequence[Scorecard], summary: pd.DataFrame) -> Chart | None:
    """Mean ranks on a line, with a bar under each run that the tests cannot tell apart."""
    compared = summary.dropna(subset="mean_rank")
    if len(compared) < 2:
        return None
    best, looks, canvas = compared.head(MOST_ROWS), cards[0].looks, Canvas()
    names, ranks = best["candidate"].tolist(), best["mean_rank"].to_numpy()
    bars = cliques(best[[f"p_vs_{name}" for name in names]].to_numpy(float) <= ALPHA)
    labels, half, last = fitted(names, 28), math.ceil(len(names) / 2), len(compared)
    step, first = pitch(labels, 0.2), 0.3 + 0.09 * len(bars)
    ax = canvas.panel(4.2, height := first + step * (half - 0.5))
    for index, (name, rank) in enumerate(zip(names, ranks, strict=True)):
        side, edge = (-1, 1) if index < half else (1, last)
        y = first + step * (index if index < half else len(names) - 1 - index)
        x = edge + side * 0.09 * (last - 1)
        ax.plot([rank, rank, x], [0, y, y], color=looks.colour(name), linewidth=1, clip_on=False)
        ax.plot(rank, 0, clip_on=False, zorder=4, **looks.point(name))
        anchor = {"xy": (x, y), "textcoords": "offset points", "annotation_clip": False}
        outward, inward = ("right", "left")[::-side]
        ax.annotate(labels[index], xytext=(4 * side, 0), ha=outward, va="center", **anchor)  # type: ignore[arg-type]
        ax.annotate(f"{rank:.2f}", xytext=(0, 2), ha=inward, size=7, color=MUTED, **anchor)  # type: ignore[arg-type]
    for level, (start, end) in enumerate(bars):
        span = ranks[[start, end]] + 0.006 * (last - 1) * np.array([-1, 1])
        ax.plot(span, [0.17 + 0.09 * level] * 2, color=INK, linewidth=2.6, clip_on=False, zorder=3)
    ax.set(xlim=(1, last), ylim=(height, 0), yticks=[])
    ax.set_xticks(range(1, last + 1, math.ceil(last / 16)))
    ax.xaxis.set(ticks_position="top", label_position="top", label_text="Mean rank (1 is best)")
    ax.spines[:].set_visible(False)
    ax.spines["top"].set(visible=True, color=MUTED)
    note = f" There are {best['note'].iloc[0]}." if best["note"].iloc[0] else ""
    caption = (
        "A bar joins candidates that Wilcoxon's signed-rank test, with Holm's correction, cannot"
        f" tell apart at the 5% level.{note}"
    )
    part = f", the best {len(names)} of {last}" if len(names) < last else ""
    subject = (
        f"{METRIC_NAMES[cards[0].standings.metric]} on {len(cards)} datasets{part}."
        f" A bar joins those that cannot be told apart.{note}"
    )
    return canvas.finish("Critical-difference diagram", subject, caption, looks.legend(names))


def cliques(differ: Mask) -> list[tuple[int, int]]:
    """The first and last of each longest run in which no pair differs.

    >>> cliques(np.array([[0, 0, 1], [0, 0, 0], [1, 0, 0]], bool))
    [(0, 1), (1, 2)]
    """
    runs = list[tuple[int, int]]()
    for start in range(len(differ)):
        end = start
        while end + 1 < len(differ) and not differ[start : end + 1, end + 1].any():
            end += 1
        if end > start and (not runs or end > runs[-1][1]):
            runs.append((start, end))
    return runs


def scores(cards: Sequence[Scorecard], summary: pd.DataFrame) -> Chart | None:
    """Each candidate's score on each dataset."""
    ranked = summary.loc[summary["datasets"] > 0, "candidate"].tolist()
    if not (names := ranked[:MOST_ROWS]):
        return None
    metric, sign, canvas = cards[0].standings.metric, cards[0].standings.sign, Canvas()
    table = pd.DataFrame([card.board.set_index("candidate")[metric] for card in cards])[names].T
    merit = sign * table.astype(float)
    shares = ratio((merit - merit.min()).to_numpy(), (merit.max() - merit.min()).to_numpy())
    labels, width = fitted(names), float(np.clip(4.6 / len(cards), 0.42, 1.2))
    ax = canvas.panel(width * len(cards), pitch(labels) * len(names))
    shaded(ax, 0.85 * shares, [[shown(metric, v) for v in row] for row in table.to_numpy()], 7.5)
    name_rows(ax, labels)
    name_columns(ax, fitted([card.truth.name for card in cards], 30, 1), width)
    part = f"; the best {len(names)} of {len(ranked)}" if len(names) < len(ranked) else ""
    subject = f"In order of mean rank{part}. Darker is better within a column."
    caption = "Shading runs from a dataset's worst score to its best, however close those are."
    return canvas.finish(f"{axis_label(metric)} on each dataset", subject, caption)
