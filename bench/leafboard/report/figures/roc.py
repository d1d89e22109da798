"""ROC curves with the candidates overlaid: averaged over the classes, and class by class."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from leafboard.core.metrics import mean_of_defined
from leafboard.report.figures.canvas import Canvas, Chart, balanced, titled
from leafboard.report.figures.marks import key
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.style import FAINT, fitted
from leafboard.score.roc import FP_RATES, roc_curves
from leafboard_datasets import Floats

_MOST_LINES, _MOST_LINES_BY_CLASS, _MOST_CLASSES = 14, 6, 36
_X, _Y = "False-positive rate (%)", "True-positive rate (%)"


def overall(card: Scorecard) -> Chart | None:
    """The mean curve over the classes, or that of the second class where there are two."""
    if not (scored := _scored(card)):
        return None
    names, classes = scored[: card.looks.distinct(scored, _MOST_LINES)], card.truth.classes
    canvas = Canvas()
    curves = [roc_curves(card.standings.ok[name].predictions) for name in names]
    means = [each[1] if len(classes) == 2 else mean_of_defined(each, axis=0) for each in curves]
    ax, styles = canvas.panel(3.3, 3.3), card.looks.lines(names)
    _overlay(ax, means, styles, 1.3)
    ax.set(xlabel=_X, ylabel=_Y)
    ax.grid()
    areas = zip(card.scores(names, "auc")[0], fitted(names), strict=True)
    # The mark keeps the number on the left of a name that is written from the right.
    labels = [f"\N{LEFT-TO-RIGHT MARK}{auc:.1f}  {name}" for auc, name in areas]
    key(ax, labels, styles, "AUC (%)" if len(classes) == 2 else "Macro AUC (%)")
    of = f'for "{fitted(classes, 30, 1)[1]}"' if len(classes) == 2 else "averaged over the classes"
    caption = (
        f"Curves {of}, each class against the rest. Folds are averaged at equal false-positive"
        " rates, so the area under a curve is the leaderboard's AUC."
    )
    if unscored := len(card.ranked) - len(scored):
        caption += f" Candidates that give labels but no scores ({unscored}) have no curve."
    subject = card.subject(len(names), len(scored))
    return canvas.finish("ROC curves", f"{subject}; {of}", caption)


def by_class(card: Scorecard) -> Chart | None:
    """A panel for each class, where there are more than two."""
    classes, scored, canvas = card.truth.classes, _scored(card), Canvas()
    if not scored or not 2 < len(classes) <= _MOST_CLASSES:
        return None
    names = scored[: card.looks.distinct(scored, _MOST_LINES_BY_CLASS)]
    curves = np.array([roc_curves(card.standings.ok[name].predictions) for name in names])
    tested = np.flatnonzero(~np.isnan(curves[0, :, 0]))
    columns = balanced(len(tested), 4 if len(tested) <= 16 else 6)
    side, styles = min(6.4 / columns - 0.16, 1.9), card.looks.lines(names)
    panels = canvas.grid(len(tested), columns, (side, side), (0.2, 0.4))
    titled(panels, [classes[code] for code in tested], side)
    for index, (ax, code) in enumerate(zip(panels, tested, strict=True)):
        _overlay(ax, list(curves[:, code]), styles, 1)
        ax.set_xticks([0, 50, 100] if index + columns >= len(tested) else [])
        ax.set_yticks([] if index % columns else [0, 50, 100])
    panels[(len(tested) - 1) // columns * columns].set_xlabel(_X, loc="left")
    panels[0].set_ylabel(_Y, loc="top")
    legend = [Line2D([], [], label=n, **s) for n, s in zip(fitted(names), styles, strict=True)]
    caption = "Each class against the rest. The diagonal is guessing."
    subject = card.subject(len(names), len(scored))
    return canvas.finish("ROC curves of each class", subject, caption, legend)


def _scored(card: Scorecard) -> list[str]:
    """Those that have an AUC, the highest first."""
    areas = {name: card.standings.scores[name]["auc"] for name in card.standings.ranks}
    return sorted((n for n, auc in areas.items() if not np.isnan(auc)), key=lambda n: -areas[n])


def _overlay(ax: Axes, curves: list[Floats], styles: list[dict[str, Any]], width: float) -> None:
    """The best is drawn last, on top."""
    lines = [100 * np.column_stack([np.r_[0, FP_RATES], np.r_[0, curve]]) for curve in curves]
    drawn = LineCollection(
        [np.array([[0, 0], [100, 100]]), *lines[::-1]],
        colors=[FAINT, *(style["color"] for style in styles[::-1])],
        linestyles=["-", *(style["linestyle"] for style in styles[::-1])],
        linewidths=[0.5, *[width] * len(lines)],
        zorder=3,
    )
    ax.add_collection(drawn, autolim=False)
    ax.set(xlim=(-1.5, 101), ylim=(-1, 101.5))
