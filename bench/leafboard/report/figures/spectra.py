"""Each class's mean spectrum with its spread, as given and after each preprocessing chain."""

import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, StrMethodFormatter

from leafboard.core.run import Profile
from leafboard.core.trial import given_chain
from leafboard.plan.manifest import MOST_OF_A_CLASS
from leafboard.report.figures.canvas import Canvas, Chart, balanced, titled
from leafboard.report.figures.marks import key
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.style import CLASS_COLOURS, fitted, pitch
from leafboard_classifiers import segments
from leafboard_datasets import Floats, Ints

_MOST_CHAINS, _MOST_PANELS = 8, 24
_BAND_AXES = {
    "nm": "Wavelength, nm",
    "micrometers": "Wavelength, µm",
    "1/cm": "Wavenumber, 1/cm",
    "Raman shift": "Raman shift, 1/cm",
}


def band_axis(card: Scorecard) -> str:
    """The title of a band axis, with its unit where the data gave one."""
    return _BAND_AXES.get(card.truth.facts.get("axis_unit", ""), "Band position")


def spectra(card: Scorecard) -> Chart | None:
    """A panel for each chain and each set of as many classes as there are colours."""
    profiles, classes, canvas = card.truth.spectra, card.truth.classes, Canvas()
    if not profiles:
        return None
    sets = np.array_split(np.arange(len(classes)), math.ceil(len(classes) / len(CLASS_COLOURS)))
    by_rank = dict.fromkeys(
        ["", *(given_chain(outcome.row["preprocess"]) for outcome in card.ranked)]
    )
    chains = [chain for chain in by_rank if chain in profiles]
    kept = chains[: min(_MOST_CHAINS + 1, max(2, _MOST_PANELS // len(sets)))]
    columns = 1 if len(kept) * len(sets) <= 3 else balanced(len(kept), 2)
    labels, width = fitted(classes, 28), 5.2 if columns == 1 else 3.1
    height = 2.6 if len(kept) * len(sets) == 1 else max(1.7, pitch(labels, 0) * len(sets[0]) * 0.8)
    rows, sets = math.ceil(len(kept) / columns), sets[: _MOST_PANELS // min(len(kept), 2)]
    for number, codes in enumerate(sets):
        top = number * rows * (height + 0.6)
        panels = canvas.grid(len(kept), columns, (width, height), (0.6, 0.6), top)
        titled(panels, [f"After {c.replace(',', ', ')}" if c else "As given" for c in kept], width)
        for index, (ax, chain) in enumerate(zip(panels, kept, strict=True)):
            _classes(ax, profiles[chain], codes)
            ax.set_xlabel(
                band_axis(card) * (number == len(sets) - 1 and index + columns >= len(kept))
            )
        styles = [{"color": colour, "linewidth": 2} for colour in CLASS_COLOURS[: len(codes)]]
        key(panels[columns - 1], [labels[code] for code in codes], styles)
    drawn, subject = sum(map(len, sets)), f"{card.title}; one standard deviation either side"
    subject += f"; the first {drawn} of {len(classes)} classes" * (drawn < len(classes))
    subject += f"; the best {len(kept) - 1} of {len(chains) - 1} chains" * (kept != chains)
    caption = f"Means of up to {MOST_OF_A_CLASS} samples of each class."
    if len(kept) > 1:
        caption += " A chain is fitted on all of them for this picture alone; trials fit their own."
    return canvas.finish("Mean spectrum of each class", subject, caption)


def with_gaps(axis: Floats, values: Floats) -> Floats:
    """Values (..., bands) with NaN at each gap in the axis, so that no line crosses one."""
    gaps = [stretch[0] for stretch in segments(axis)[1:]]
    return np.insert(values.astype(float), gaps, np.nan, axis=-1)


def _classes(ax: Axes, profile: Profile, codes: Ints) -> None:
    x, mean, sd = (with_gaps(profile.axis, values) for values in profile)
    for code, colour in zip(codes, CLASS_COLOURS, strict=False):
        limits = mean[code] - sd[code], mean[code] + sd[code]
        ax.fill_between(x, *limits, color=colour, alpha=0.2 - 0.012 * len(codes), linewidth=0)
        ax.plot(x, mean[code], color=colour, linewidth=0.9, marker="o" if len(x) == 1 else "")
    ax.margins(x=0.01)
    ax.xaxis.set_major_locator(MaxNLocator(7, steps=[1, 2, 5, 10]))
    ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    # By default a derivative's power of ten would be written over the title.
    ax.yaxis.set_major_formatter(StrMethodFormatter("{x:g}"))
