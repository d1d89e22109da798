"""Every figure by its name, and the files that a figure is saved as."""

import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patheffects import Normal
from matplotlib.text import Text

from leafboard.report.figures import (
    across,
    bands,
    classes,
    cost,
    learning,
    photographs,
    ranking,
    roc,
    spectra,
    sweeps,
)
from leafboard.report.figures.canvas import DPI, Chart
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.figures.style import theme

OF_A_DATASET: dict[str, Callable[[Scorecard], Chart | None]] = {
    "leaderboard": ranking.leaderboard,
    "metrics": ranking.metrics,
    "time": cost.against_time,
    "sweeps": sweeps.sweeps,
    "confusion": classes.confusion,
    "recall": classes.recall,
    "roc": roc.overall,
    "roc-classes": roc.by_class,
    "spectra": spectra.spectra,
    "importance": bands.importance,
    "gate": bands.attention,
    "grad-cam": photographs.grad_cam,
    "t-sne": photographs.t_sne,
    "training": learning.training,
    "convergence": learning.convergence,
}
OF_ALL: dict[str, Callable[[Sequence[Scorecard], pd.DataFrame], Chart | None]] = {
    "critical-difference": across.critical_difference,
    "scores": across.scores,
}


def styled(cards: Sequence[Scorecard]) -> AbstractContextManager[None]:
    """The theme, in fonts for every name that these cards hold."""
    return theme(name for card in cards for name in _names(card))


def rendered(figure: Figure, path: Path) -> bytes:
    """The content of a PNG or PDF file. The same figure always gives the same bytes."""
    file, maker = io.BytesIO(), "leafboard"
    about = {".png": {"Software": maker}, ".pdf": {"Creator": maker, "CreationDate": None}}
    if path.suffix == ".pdf":
        # Letters as outlines. Publishers refuse Type 3 fonts, and embedding TrueType ones takes
        # longer than all the rest of the report.
        for text in figure.findobj(Text):
            text.set_path_effects([Normal()])
    figure.savefig(file, format=path.suffix[1:], dpi=DPI, metadata=about[path.suffix])
    return file.getvalue()


def _names(card: Scorecard) -> Iterator[str]:
    yield from (card.truth.name, *card.truth.classes)
    yield from () if card.truth.features is None else card.truth.features
    for outcome in card.ranked:
        yield from (outcome.name, outcome.row["family"], str(outcome.row["settings"]))
