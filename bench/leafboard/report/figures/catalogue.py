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
from leafboard.report.figures.sheet import Sheet
from leafboard.report.figures.style import theme

OF_A_DATASET: dict[str, Callable[[Sheet], Chart | None]] = {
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
    "gate": bands.gate,
    "grad-cam": photographs.grad_cam,
    "t-sne": photographs.t_sne,
    "training": learning.training,
    "convergence": learning.convergence,
}
OF_ALL: dict[str, Callable[[Sequence[Sheet], pd.DataFrame], Chart | None]] = {
    "critical-difference": across.critical_difference,
    "scores": across.scores,
}


def styled(sheets: Sequence[Sheet]) -> AbstractContextManager[None]:
    """The theme, in fonts for every name that these sheets hold."""
    return theme(name for sheet in sheets for name in _names(sheet))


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


def _names(sheet: Sheet) -> Iterator[str]:
    yield from (sheet.truth.name, *sheet.truth.classes)
    yield from () if sheet.truth.features is None else sheet.truth.features
    for outcome in sheet.ranked:
        yield from (outcome.name, outcome.row["family"], str(outcome.row["settings"]))
