"""The figures: each dataset's leaderboard and confusion matrices."""

import math
import re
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
from leafboard.score.metrics import ratio
from leafboard.score.outcome import Outcome
from leafboard.store.files import replacing

_FAMILIES = ("classic", "hybrid-ann", "cnn", "attention", "graph", "ensemble")
_PALETTE = sns.color_palette("colorblind")
_COLOURS = dict(zip(_FAMILIES, [_PALETTE[i] for i in (0, 1, 2, 4, 3, 9)], strict=True))
_OTHER = _PALETTE[7]
_FONTS = ("DejaVu Sans", "Noto Sans CJK SC", "Microsoft YaHei", "PingFang SC", "Arial Unicode MS")
_MOST_ANNOTATED_CLASSES = 12


def draw_dataset(board: pd.DataFrame, outcomes: Sequence[Outcome], folder: Path, stem: str) -> None:
    """Save one dataset's figures as `<stem>-<figure>.png`. Only ok rows are drawn."""
    board = board[board["status"] == "ok"]
    if board.empty:
        return
    by_name = {outcome.name: outcome for outcome in outcomes}
    ranked = [by_name[name] for name in board["candidate"]]
    folder.mkdir(exist_ok=True)
    with _style():
        figures = {"leaderboard": _leaderboard(board, ranked[0]), "confusion": _confusions(ranked)}
        for name, figure in figures.items():
            with replacing(folder / f"{stem}-{name}.png") as file:
                figure.savefig(file, format="png", dpi=150)


def file_stems(names: Sequence[str]) -> list[str]:
    """A distinct, safe start of a file name for each dataset."""
    stems = [re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "data" for name in names]
    distinct = len({stem.lower() for stem in stems}) == len(stems)
    return stems if distinct else [f"{stem}-{n}" for n, stem in enumerate(stems, start=1)]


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


def _leaderboard(board: pd.DataFrame, first: Outcome) -> Figure:
    figure = Figure(figsize=(7.5, 1.4 + 0.32 * len(board)), layout="constrained")
    ax = figure.subplots()
    families = list(board["family"].unique())
    sns.barplot(
        board.assign(ccr=100 * board["ccr"]),
        x="ccr",
        y="candidate",
        hue="family",
        palette={family: _COLOURS.get(family, _OTHER) for family in families},
        errorbar=None,
        saturation=1,
        width=0.7,
        ax=ax,
    )
    for position, ccr in enumerate(100 * board["ccr"]):
        ax.text(101.5, position, f"{ccr:.1f}", va="center")
    ax.set(xlim=(0, 100), xlabel="Correct classification rate (%)", ylabel=None)
    ax.set_yticks(range(len(board)), [_short(name, 36) for name in board["candidate"]])
    title = f"{_short(first.truth.name, 40)}: {describe_protocol(first.truth.facts)}"
    ax.set_title(title, loc="left", fontweight="bold")
    sns.move_legend(ax, "upper left", bbox_to_anchor=(1.09, 1), title=None, frameon=False)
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
