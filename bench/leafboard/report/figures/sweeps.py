"""The score against each setting that a grid swept."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from leafboard.core.metrics import METRIC_NAMES
from leafboard.core.trial import traits
from leafboard.report.figures.canvas import Canvas, Chart
from leafboard.report.figures.marks import key
from leafboard.report.figures.scorecard import Scorecard, axis_label
from leafboard.report.figures.style import fitted, pitch

_MOST_PANELS, _MOST_LINES, _MOST_TICKS, _WIDTH = 6, 14, 9, 4.2
Lines = dict[str, dict[str, str]]


def sweeps(card: Scorecard) -> Chart | None:
    """A panel for each setting, with a line for each way of fixing the others."""
    found = swept([outcome.row for outcome in card.ranked])
    if not found:
        return None
    canvas, top, metric = Canvas(), 0.0, card.standings.metric
    for setting, every in list(found.items())[:_MOST_PANELS]:
        members = [next(iter(line.values())) for line in every.values()]
        lines = dict(list(every.items())[: card.looks.distinct(members, _MOST_LINES)])
        labels = fitted(list(lines))
        height = max(1.9, pitch(labels, 0) * len(lines))
        ax = canvas.panel(_WIDTH, height, top=top)
        in_study = [traits(outcome.row).get(setting) for outcome in card.standings.outcomes]
        values = [v for v in dict.fromkeys(in_study) if any(v in each for each in lines.values())]
        styles = card.looks.lines(members[: len(lines)])
        if len(lines) == 1 and not _are_numbers(values):  # Nothing lies between two names.
            styles = [
                styles[0] | {"linestyle": "", "marker": card.looks.point(members[0])["marker"]}
            ]
        _lines(ax, card, lines, _places(ax, values), styles)
        key(ax, labels, styles)
        part = f" (the best {len(lines)} of {len(every)} lines)" * (len(lines) < len(every))
        ax.set(xlabel=setting + part, ylabel=axis_label(metric))
        ax.grid(axis="y")
        top += height + 0.85
    caption = (
        "Along a line only that setting changes. Bars are 95% intervals. The best point of a grid"
        " is optimistic, since the test samples chose it: quote the verdict's corrected score."
    )
    heading = f"{METRIC_NAMES[metric]} against each swept setting"
    return canvas.finish(heading, card.subject(), caption)


def swept(rows: list[dict[str, Any]]) -> dict[str, Lines]:
    """For each setting, its lines by name; and for each line, the candidate at each value."""
    by_model, found = defaultdict(list), dict[str, Lines]()
    for row in rows:
        by_model[row["model"]].append((row["candidate"], traits(row)))
    for row in rows:
        own, namesakes = traits(row), [other for _, other in by_model[row["model"]]]
        varied = [name for name in own if any(other.get(name) != own[name] for other in namesakes)]
        for setting in varied:
            rest = ", ".join(f"{name}={own[name]}" for name in varied if name != setting)
            line = row["model"] + f"({rest})" * bool(rest)
            found.setdefault(setting, {}).setdefault(line, {})[own[setting]] = row["candidate"]
    kept = {s: {n: at for n, at in lines.items() if len(at) > 1} for s, lines in found.items()}
    return {setting: lines for setting, lines in kept.items() if lines}


def _places(ax: Axes, values: list[Any]) -> dict[str, float]:
    """Set the axis up: to scale for numbers, by their logarithm if they span much, else evenly."""
    x = np.array(values if _are_numbers(values) else range(len(values)), float)
    if x.min() > 0 and x.max() >= 16 * x.min():
        x = np.log(x)
    x = (x - x.min()) / (np.ptp(x) or 1)
    ticked = list[int]()
    for index in np.argsort(x):
        if not ticked or x[index] - x[ticked[-1]] >= 1.1 / _MOST_TICKS:
            ticked.append(index)
    names = fitted([_brief(values[index]) for index in ticked], 64 // len(ticked), 3)
    ax.set_xticks(x[ticked], names)
    ax.set_xlim(-0.1, 1.1)
    return dict(zip(values, x, strict=True))


def _are_numbers(values: list[Any]) -> bool:
    try:
        return bool(np.isfinite(np.array(values, float)).all())
    except ValueError:
        return False


def _brief(value: str) -> str:
    """A value for a tick, with three digits of any long fraction."""
    return re.sub(r"\d+\.\d{5,}(e-?\d+)?", lambda n: f"{float(n[0]):.3g}", value).replace(",", ", ")


def _lines(
    ax: Axes, card: Scorecard, lines: Lines, places: dict[str, float], styles: list[dict[str, Any]]
) -> None:
    """Draw the lines a little apart, so that their intervals show."""
    for index, (line, style) in enumerate(zip(lines.values(), styles, strict=True)):
        order = sorted(line, key=places.__getitem__)
        names = [line[value] for value in order]
        x = np.array([places[value] for value in order]) + 0.012 * (index - (len(lines) - 1) / 2)
        value, low, high = card.scores(names)
        ax.vlines(x, low, high, style["color"], linewidth=0.8, alpha=0.5)
        size: dict[str, Any] = {"markersize": 3} if len(x) > _MOST_TICKS else {}
        ax.plot(x, value, **(style | card.looks.point(names[0]) | size))
