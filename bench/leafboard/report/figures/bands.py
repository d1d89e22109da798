"""What models of spectra looked at: each window's importance, and the attention gate."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator

from leafboard.core.record import Arrays
from leafboard.core.run import Profile
from leafboard.core.trial import given_chain
from leafboard.execute.kinds.measurements import WINDOWS
from leafboard.report.figures.canvas import Canvas, Chart, titled
from leafboard.report.figures.marks import name_columns
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.spectra import band_axis, with_gaps
from leafboard.report.figures.style import INK, MUTED, fitted
from leafboard.score.outcome import Outcome
from leafboard_datasets import Floats

_MOST_PANELS, _MOST_GATES, _MOST_POINTS, _WIDTH = 16, 6, 600, 6.0
_BEHIND = " The grey lines behind are the classes' mean spectra."


def importance(card: Scorecard) -> Chart | None:
    """A strip for each candidate, with a bar over each window of bands."""
    explained = [outcome for outcome in card.ranked if _found(outcome)]
    if not explained:
        return None
    ranked, canvas, raw = explained[:_MOST_PANELS], Canvas(), card.truth.spectra.get("")
    height = float(np.clip(3.6 / len(ranked), 0.52, 1.8))
    panels = canvas.grid(len(ranked), 1, (_WIDTH, height), (0, 0.3))
    axis = np.arange(1.0, card.truth.facts["bands"] + 1) if raw is None else raw.axis
    names = fitted([outcome.name for outcome in ranked], 56, 1)
    for ax, outcome, name in zip(panels, ranked, names, strict=True):
        where = _bars(ax, outcome, axis, card.looks.colour(outcome.name))
        _behind(ax, raw)
        ax.set_title(name)
        ax.set_title(where, loc="right", color=MUTED, size=7.5)
        ax.set_xticks([] if ax is not panels[-1] else ax.get_xticks()[1:-1])
    features = card.truth.features
    if features is not None and len(features) <= WINDOWS:
        panels[-1].set_xticks([])
        name_columns(
            panels[-1], fitted(features.tolist(), 30, 1), _WIDTH / (len(axis) + 1), first=1
        )
    else:
        panels[-1].set_xlabel(
            "Feature, in the order of the columns" if raw is None else band_axis(card)
        )
    subject = (
        f"{card.subject(len(ranked), len(explained))}. Points of CCR lost when a window is"
        " swapped for another sample's. The model is not trained again."
    )
    caption = (
        "Each window of a test sample's bands is swapped for that of another sample, before any"
        " preprocessing. Bars are means over the trials, and whiskers their standard deviation. A"
        " tall bar shows what the model relies on, or is upset by. It is not the cost of"
        " leaving those bands out, which is often far less. A low bar may only mean that other"
        f" bands hold the same information.{_BEHIND * (raw is not None)}"
    )
    return canvas.finish("Permutation importance of the bands", subject, caption)


def attention(card: Scorecard) -> Chart | None:
    """Each attention network's weight for each band."""
    gates = {
        name: np.array(trials)
        for name, trials in card.reported("gate").items()
        if len({len(trial) for trial in trials}) == 1 and len(trials[0]) > 1
    }
    if not gates:
        return None
    names, canvas, placed = list(gates)[:_MOST_GATES], Canvas(), False
    panels = canvas.grid(len(names), 1, (_WIDTH, 2 if len(names) == 1 else 1.2), (0, 0.75))
    titled(panels, names, _WIDTH)
    for ax, name in zip(panels, names, strict=True):
        profile = card.truth.spectra.get(given_chain(card.standings.ok[name].row["preprocess"]))
        weights, colour = gates[name], card.looks.colour(name)
        if profile is not None and len(profile.axis) != weights.shape[1]:
            profile = None
        axis = np.arange(1.0, weights.shape[1] + 1) if profile is None else profile.axis
        x, weights = with_gaps(axis, axis), with_gaps(axis, weights)
        ax.fill_between(x, weights.min(0), weights.max(0), color=colour, alpha=0.22, linewidth=0)
        ax.plot(x, weights.mean(axis=0), color=colour, linewidth=1.1)
        _behind(ax, profile)
        ax.set(
            xlabel="Band, by number" if profile is None else band_axis(card),
            ylabel="Gate",
            xmargin=0.01,
        )
        placed |= profile is not None
    caption = (
        "The weight, from 0 to 1, that the network gives each band of its training samples: the"
        " mean over the trials, and their range. Where the trials disagree, the pattern is chance."
        + _BEHIND
        * placed
    )
    return canvas.finish("Attention gate", card.subject(len(names), len(gates)), caption)


def _found(outcome: Outcome) -> dict[tuple[int, int], Arrays]:
    """The band importance of each trial that has it."""
    found = {fold: record.explanation or {} for fold, record in outcome.records.items()}
    return {fold: arrays for fold, arrays in found.items() if "drops" in arrays}


def _bars(ax: Axes, outcome: Outcome, axis: Floats, colour: str) -> str:
    """Draw one candidate's drops. Returns where the largest is, in words."""
    found = _found(outcome)
    edges, drops = (
        next(iter(found.values()))["edges"],
        100 * np.array([each["drops"] for each in found.values()]),
    )
    sizes = [len(outcome.truth.tests[fold]) for fold in found]
    mean, spread = np.average(drops, axis=0, weights=sizes), drops.std(axis=0)
    first, last = axis[edges[:-1]], axis[edges[1:] - 1]
    step = np.median(np.diff(axis)) if len(axis) > 1 else 1
    middle, width = (first + last) / 2, last - first + 0.8 * step
    ax.bar(middle, mean, width, color=colour, alpha=0.62, linewidth=0, zorder=2)
    ax.vlines(middle, (mean - spread).clip(min(mean.min(), 0)), mean + spread, INK, linewidth=0.5)
    top = max(1.05 * (mean + spread).max(), 2)
    ax.set(xlim=(axis[0] - step, axis[-1] + step), ylim=(min(1.1 * mean.min(), 0), top))
    ax.xaxis.set_major_locator(MaxNLocator(10, steps=[1, 2, 5, 10], integer=bool(step >= 1)))
    ax.yaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    if mean[peak := int(mean.argmax())] < 0.05:
        return "no one swap matters"
    features = outcome.truth.features
    ends = [
        f"{axis[i]:.{4 if step >= 1 and axis[-1] < 1e4 else 6}g}"
        if features is None
        else str(features[i])
        for i in (edges[peak], edges[peak + 1] - 1)
    ]
    return f"{mean[peak]:.1f} points at {fitted([' to '.join(dict.fromkeys(ends))], 34, 1)[0]}"


def _behind(ax: Axes, profile: Profile | None) -> None:
    """The mean spectra, scaled to the panel's height."""
    if profile is not None:
        axis, mean = (part[..., :: 1 + len(profile.axis) // _MOST_POINTS] for part in profile[:2])
        x, heights = (
            with_gaps(axis, axis),
            with_gaps(axis, (mean - mean.min()) / (np.ptp(mean) or 1)),
        )
        lines = [np.column_stack([x, 0.03 + 0.94 * y]) for y in heights]
        along = ax.get_xaxis_transform()
        drawn = LineCollection(lines, colors="#a3abb3", linewidths=0.5, transform=along, zorder=1)
        ax.add_collection(drawn, autolim=False)
