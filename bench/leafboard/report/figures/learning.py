"""How the models learned: the networks' losses, and the searches' progress."""

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from leafboard.report.figures.canvas import Canvas, Chart, balanced, titled
from leafboard.report.figures.marks import key
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.style import FAINT, INK, fitted
from leafboard_datasets import Floats

_MOST_PANELS, _MOST_TRIALS, _MOST_LINES = 12, 10, 12


def training(card: Scorecard) -> Chart | None:
    """Each network's loss by epoch, a line for each trial."""
    if not (trained := card.reported("training_loss")):
        return None
    names, validated = list(trained)[:_MOST_PANELS], card.reported("validation_loss")
    columns, canvas = balanced(len(names), 4), Canvas()
    width = min(6.6 / columns - 0.4, 3.6)
    panels = canvas.grid(len(names), columns, (width, min(0.8 * width, 2)), (0.42, 0.62))
    titled(panels, names, width + 0.2)
    for index, (ax, name) in enumerate(zip(panels, names, strict=True)):
        colour, held = card.looks.colour(name), validated.get(name, [])[:_MOST_TRIALS]
        ax.add_collection(_by_epoch(trained[name][:_MOST_TRIALS], FAINT if held else colour))
        ax.add_collection(_by_epoch(held, colour))
        for record, losses in zip(card.standings.ok[name].records.values(), held, strict=False):
            if (kept := record.diagnostics.get("best_epoch", 0)) in range(1, len(losses) + 1):
                ax.plot(kept, losses[int(kept) - 1], "o", color=INK, markersize=2.5)
        ax.autoscale()
        ax.set_ylim(bottom=min(0, ax.dataLim.y0))
        ax.xaxis.set_major_locator(MaxNLocator(4, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        ax.yaxis.set_major_locator(MaxNLocator(4, steps=[1, 2, 5, 10]))
        ax.set_xlabel("Epoch" if index + columns >= len(names) else "")
        ax.set_ylabel("" if index % columns else "Loss")
    legend = [
        Line2D([], [], color=FAINT, label="training"),
        Line2D([], [], color=card.looks.colour(names[0]), label="validation, in colour"),
        Line2D([], [], color=INK, marker="o", markersize=2.5, linestyle="", label="weights kept"),
    ]
    caption = (
        f"A line for each trial, up to {_MOST_TRIALS}. Validation rows come from the training fold."
        " The weights kept are those with the fewest validation errors, so their loss need not be"
        " the lowest. A network without validation rows shows its training loss alone."
    )
    subject = card.subject(len(names), len(trained))
    return canvas.finish("Training curves", subject, caption, legend if validated else [])


def convergence(card: Scorecard) -> Chart | None:
    """The best error that each search had found, by the structures that it had tried."""
    if not (searched := card.reported("search_errors")):
        return None
    names, canvas = list(searched)[: card.looks.distinct(list(searched), _MOST_LINES)], Canvas()
    ax, styles = canvas.panel(4.4, 2.5), card.looks.lines(names)
    for name, style in zip(names, styles, strict=True):
        best = best_so_far(searched[name])
        ax.stairs(best, np.arange(len(best) + 1) + 0.5, baseline=None, linewidth=1.3, **style)
    ax.set(xlabel="Structures tried", ylabel="Lowest validation error so far")
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
    ax.grid(axis="y")
    key(ax, fitted(names), styles)
    caption = (
        "The mean over the trials of the lowest mean squared error that each search had found on"
        " its validation rows. A lower line is a better search, but need not mean a better test"
        " score."
    )
    subject = card.subject(len(names), len(searched))
    return canvas.finish("Convergence of the structure searches", subject, caption)


def best_so_far(trials: list[Floats]) -> Floats:
    """The mean running minimum. A search that ended early keeps its last.

    >>> best_so_far([np.array([4, 6, 2]), np.array([2, 1])]).tolist()
    [3.0, 2.5, 1.5]
    """
    longest = max(map(len, trials))
    padded = [np.pad(errors, (0, longest - len(errors)), "edge") for errors in trials]
    best: Floats = np.minimum.accumulate(padded, axis=1).mean(axis=0)
    return best


def _by_epoch(trials: list[Floats], colour: str) -> LineCollection:
    lines = [np.column_stack([np.arange(len(losses)) + 1, losses]) for losses in trials]
    return LineCollection(lines, colors=colour, linewidths=0.9)
