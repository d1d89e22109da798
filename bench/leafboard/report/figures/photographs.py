"""What models of photographs looked at: Grad-CAM, and a t-SNE of the pooled features."""

import math

import numpy as np
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from PIL import Image

from leafboard.core.record import Arrays
from leafboard.report.figures.canvas import Canvas, Chart, balanced, titled
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.style import CLASS_COLOURS, INK, fitted
from leafboard.score.outcome import Outcome
from leafboard_datasets import Ints, Numbers

_MOST_ROWS, _MOST_COLUMNS, _MOST_PANELS, _SIDE = 8, 9, 4, 0.8
_MARKERS = "os^DvP<X>hp*"
_WRONG = "#b3261e"


def grad_cam(card: Scorecard) -> Chart | None:
    """The photographs in a row, and under them a row of heat maps for each candidate."""
    explained, photos = _explained(card, "heat"), card.truth.thumbnails
    if not explained or photos is None:
        return None
    columns, canvas = balanced(len(photos), _MOST_COLUMNS), Canvas()
    blocks = math.ceil(len(photos) / columns)
    ranked = explained[: max(1, _MOST_ROWS // blocks - 1)]
    shown = _first(ranked[0])["shown"]
    true, classes = _true(card)[shown], fitted(card.truth.classes, 14, 2)
    names = ["", *fitted([outcome.name for outcome in ranked], 22, 3)]
    for row, outcome in enumerate([None, *ranked]):
        pictures = photos if outcome is None else _lit(photos, _first(outcome))
        for block in range(blocks):
            part = slice(block * columns, (block + 1) * columns)
            top = block * ((len(ranked) + 1) * (_SIDE + 0.04) + 0.42) + row * (_SIDE + 0.04)
            ax = _strip(canvas, pictures[part], top, names[row])
            for column, code in enumerate(true[part]):
                if outcome is None:
                    ax.text(column + 0.5, 1.04, classes[code], ha="center", va="bottom", size=7)
                elif (said := _predicted(outcome)[shown][part][column]) != code:
                    box = {"facecolor": "white", "edgecolor": "none", "pad": 1}
                    ax.text(
                        column + 0.5,
                        0.05,
                        classes[said],
                        ha="center",
                        va="bottom",
                        size=6,
                        color=_WRONG,
                        bbox=box,
                    )
    subject = f"{card.subject(len(ranked), len(explained))}. A wrong answer is named in red."
    caption = (
        "Bright parts raised the score of the class that the model gave, in the first trial. The"
        " photographs are evenly spaced among each class's tests, whatever the models made of them."
        " The maps are as coarse as the backbone's last layer."
    )
    return canvas.finish("Grad-CAM on test photographs", subject, caption)


def t_sne(card: Scorecard) -> Chart | None:
    """The first trial's test photographs on a plane, for the best candidate of each backbone."""
    best = dict[str, Outcome]()
    for outcome in _explained(card, "plane"):
        best.setdefault(outcome.row["backbone"], outcome)
    if not (ranked := list(best.values())[:_MOST_PANELS]):
        return None
    side, canvas, classes = 4.0 if len(ranked) == 1 else 3.1, Canvas(), card.truth.classes
    panels = canvas.grid(len(ranked), 2, (side, side), (0.2, 0.45))
    titled(
        panels,
        [o.name if len(best) > 1 else f"{o.name} on {o.row['backbone']}" for o in ranked],
        side,
    )
    codes = range(len(classes))
    colours = {code: CLASS_COLOURS[code % len(CLASS_COLOURS)] for code in codes}
    markers = {code: _MARKERS[(code + code // 8 * 3) % len(_MARKERS)] for code in codes}
    for ax, outcome in zip(panels, ranked, strict=True):
        rows, plane = (_first(outcome)[name] for name in ("embedded", "plane"))
        true, size = _true(card)[rows], float(np.clip(5000 / len(rows), 9, 30))
        marks = {"hue": true, "style": true, "palette": colours, "markers": markers, "s": size}
        sns.scatterplot(x=plane[:, 0], y=plane[:, 1], ax=ax, legend=False, linewidth=0.3, **marks)
        wrong = plane[_predicted(outcome)[rows] != true]
        ax.scatter(wrong[:, 0], wrong[:, 1], s=2.6 * size, fc="none", ec=INK, lw=0.6)
        ax.set(xticks=[], yticks=[])
        ax.spines[:].set_visible(True)
    legend = [
        Line2D([], [], ls="", color=colours[code], marker=markers[code], ms=4.5, label=name)
        for code, name in enumerate(fitted(classes, 28, 1))
    ]
    legend.append(
        Line2D([], [], ls="", marker="o", mfc="none", mec=INK, mew=0.6, ms=7, label="wrong answer")
    )
    caption = (
        "The backbone's pooled features of the first trial's test photographs. Neighbours are"
        " alike; the sizes of clusters and the distances between them mean nothing."
    )
    return canvas.finish("t-SNE of the features", card.subject(), caption, legend)


def _explained(card: Scorecard, array: str) -> list[Outcome]:
    return [outcome for outcome in card.ranked if array in _first(outcome)]


def _first(outcome: Outcome) -> Arrays:
    """The first trial's explanation."""
    return next(iter(outcome.records.values())).explanation or {}


def _true(card: Scorecard) -> Ints:
    """The classes of the first trial's test rows."""
    return card.truth.y[next(iter(card.truth.tests.values()))]


def _predicted(outcome: Outcome) -> Ints:
    first: Ints = outcome.predictions.predicted[outcome.predictions.trial == 0]
    return first


def _lit(photos: Numbers, found: Arrays) -> Numbers:
    """The photographs in grey, under their heat maps. What no map covers stays dark."""
    margin = round(photos.shape[1] * (1 - float(found["cover"])) / 2)
    size = (photos.shape[1] - 2 * margin,) * 2
    maps = [Image.fromarray(heat).resize(size, Image.Resampling.BICUBIC) for heat in found["heat"]]
    heat = np.pad(np.array(maps).clip(0, 1), [(0, 0), (margin, margin), (margin, margin)])
    glow = 255 * sns.color_palette("inferno", as_cmap=True)(heat)[..., :3]
    lit: Numbers = (0.5 * photos.mean(axis=3, keepdims=True) + 0.5 * glow).astype(np.uint8)
    return lit


def _strip(canvas: Canvas, pictures: Numbers, top: float, name: str) -> Axes:
    """Pictures side by side as one image, each a unit wide."""
    ax = canvas.panel((_SIDE + 0.04) * len(pictures), _SIDE, top=top)
    framed = np.pad(pictures, [(0, 0), (0, 0), (4, 4), (0, 0)], constant_values=255)
    ax.imshow(np.hstack(list(framed)), extent=(0, len(pictures), 0, 1), aspect="auto")
    ax.text(-0.06, 0.5, name, ha="right", va="center")
    ax.set_axis_off()
    return ax
