"""The figures: each dataset's leaderboard and confusion matrices."""

import math
import textwrap
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager

from leafboard.report.summary import describe_protocol
from leafboard.report.verdict import METRIC_NAMES, NOT_RATES, shown
from leafboard.score.metrics import ratio
from leafboard.score.outcome import Outcome
from leafboard.score.standings import Standings
from leafboard.store.files import replacing

_FAMILIES = ("classic", "hybrid-ann", "cnn", "attention", "graph", "ensemble")
_PALETTE = sns.color_palette("colorblind")
_COLOURS = dict(zip(_FAMILIES, [_PALETTE[i] for i in (0, 1, 2, 4, 3, 9)], strict=True))
_OTHER = _PALETTE[7]
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")
_MOST_ANNOTATED_CLASSES = 12


def draw_dataset(standings: Standings, board: pd.DataFrame, paths: dict[str, Path]) -> None:
    """Save one dataset's figures as PNG files. Only ranked rows are drawn."""
    if not standings.ranks:
        return
    with _style():
        figures = {
            "leaderboard": _leaderboard(standings, board.dropna(subset="rank")),
            "confusion": _confusions([standings.ok[name] for name in standings.ranks]),
        }
        for name, figure in figures.items():
            paths[name].parent.mkdir(parents=True, exist_ok=True)
            with replacing(paths[name]) as file:
                figure.savefig(file, format="png", dpi=150)


@contextmanager
def _style() -> Iterator[None]:
    installed = set(fontManager.get_font_names())
    fonts = [font for font in _FONTS if font in installed]
    # Dollar signs in a class's name are text, not mathematics.
    own = {"text.parse_math": False, "text.usetex": False, "font.family": fonts}
    theme = {**sns.axes_style("whitegrid"), **sns.plotting_context("paper"), **own}
    with mpl.rc_context(theme), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        yield


def _leaderboard(standings: Standings, board: pd.DataFrame) -> Figure:
    metric, truth = standings.metric, standings.truth
    unit = 1 if metric in NOT_RATES else 100
    value, low, high = (unit * board[metric + end].to_numpy() for end in ("", "_low", "_high"))
    figure = Figure(figsize=(7.5, 1.7 + 0.32 * len(board)), layout="constrained")
    ax = figure.subplots()
    rows = np.arange(len(board))
    palette = {family: _COLOURS.get(family, _OTHER) for family in board["family"]}
    ax.hlines(rows, low, high, colors=[palette[family] for family in board["family"]], linewidth=2)
    sns.scatterplot(x=value, y=rows, hue=board["family"].to_numpy(), palette=palette, s=70, ax=ax)
    if metric == "ccr":
        ax.axvline(100 * standings.majority[1], color="0.4", linestyle=":", label="majority class")
    marked = standings.tied if len(standings.tied) > 1 else []
    for row, name, score in zip(rows, board["candidate"], board[metric], strict=True):
        label = shown(metric, score) + (" *" if name in marked else "")
        ax.text(1.02, int(row), label, va="center", transform=ax.get_yaxis_transform())
    ax.set_yticks(rows, [_short(name, 36) for name in board["candidate"]])
    ax.set_ylim(len(board) - 0.4, -0.6)
    if unit == 100:
        ax.set_xlim(max(ax.get_xlim()[0], -1), min(ax.get_xlim()[1], 101))
    ties = "; * cannot be told from the best" if marked else ""
    ax.set_xlabel(f"{METRIC_NAMES[metric]}{' (%)' * (unit == 100)} with its 95% interval{ties}")
    title = f"{_short(truth.name, 40)}: {describe_protocol(truth.facts)}"
    ax.set_title(title, loc="left", fontweight="bold")
    figure.legend(
        *ax.get_legend_handles_labels(), loc="outside lower center", ncols=7, frameon=False
    )
    ax.legend().remove()
    ax.grid(axis="y", color="0.93")
    sns.despine(ax=ax, left=True, bottom=True)
    return figure


def _confusions(ranked: Sequence[Outcome]) -> Figure:
    classes = [_short(name, 22) for name in ranked[0].truth.classes]
    columns = min(len(ranked), math.ceil(math.sqrt(len(ranked) * 1.3)), 5)
    rows = math.ceil(len(ranked) / columns)
    side = min(1.3 + 0.24 * len(classes), 6)
    margin = 0.7 + 0.06 * max(map(len, classes))
    size = (columns * side + margin + 0.9, rows * (side + 0.25) + margin + 0.2)
    figure = Figure(figsize=size, layout="compressed")
    for index, outcome in enumerate(ranked):
        ax = figure.add_subplot(rows, columns, index + 1)
        image = _confusion(ax, outcome)
        left, bottom = index % columns == 0, index + columns >= len(ranked)
        ticks, font = range(len(classes)), min(8, 50 * side / len(classes))
        slanted: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}
        ax.set_xticks(ticks if bottom else [], classes if bottom else [], size=font, **slanted)
        ax.set_yticks(ticks if left else [], classes if left else [], size=font)
    label = "Share of the true class (%)"
    figure.colorbar(image, ax=figure.axes, label=label, shrink=1 / max(rows, 1.2))
    figure.supxlabel("Predicted class")
    figure.supylabel("True class")
    figure.suptitle(_short(ranked[0].truth.name, 60), fontweight="bold")
    return figure


def _confusion(ax: Axes, outcome: Outcome) -> mpl.image.AxesImage:
    # Not `sns.heatmap`, which draws the whole figure again for each panel.
    counts = outcome.predictions.confusion
    shares = 100 * ratio(counts, counts.sum(axis=1, keepdims=True))
    image = ax.imshow(shares, cmap="Blues", vmin=0, vmax=100)
    if len(counts) <= _MOST_ANNOTATED_CLASSES:
        for row, column in np.argwhere(counts):
            colour = "white" if shares[row, column] > 55 else "black"
            text = {"ha": "center", "va": "center", "size": 7, "in_layout": False}
            ax.text(column, row, str(counts[row, column]), text, color=colour)
    ax.grid(False)
    ax.set_title(f"{_short(outcome.name, 22)}  {100 * counts.trace() / counts.sum():.1f}%")
    return image


def _short(name: str, width: int) -> str:
    return textwrap.fill(name, width, max_lines=2, placeholder="…")
