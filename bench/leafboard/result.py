"""The result of a study: its tables, and the ways to show and save them."""

import io
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich.console import Console, RenderableType

from leafboard.report.export import as_csv
from leafboard.report.paths import without_paths
from leafboard.report.summary import leaderboard_view, summary_view
from leafboard.report.terminal import console, harmless
from leafboard.report.verdict import verdict
from leafboard.score import across, tables
from leafboard.score.leaderboard import leaderboard
from leafboard.score.merged import merged
from leafboard.score.outcome import outcomes
from leafboard.score.standings import Standings
from leafboard.store.folder import TABLES, RunFolder
from leafboard.store.run import Run

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result:
    """A finished study. Each table is a DataFrame with the columns of its CSV file.

    Printed, or in a notebook, it shows what the command does.
    """

    def __init__(self, run: Run) -> None:
        self._unmerged = run
        self.run = run = merged(run)
        study = run.manifest["study"]
        self.standings = [
            Standings(truth, outcomes(run, truth), study["rank_by"], study["seed"])
            for truth in run.truths.values()
        ]

    @classmethod
    def read(cls, folder: str | Path) -> "Result":
        """The result that a run stored in `folder`."""
        return cls(RunFolder(Path(folder)).read())

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each dataset and candidate, best first."""
        return self._table(leaderboard)

    @cached_property
    def per_class(self) -> pd.DataFrame:
        """One row for each dataset, candidate and class."""
        return self._table(tables.per_class)

    @cached_property
    def folds(self) -> pd.DataFrame:
        """One row for each trial."""
        return self._table(tables.folds)

    @cached_property
    def confusion(self) -> pd.DataFrame:
        """One row for each dataset, candidate and pair of classes."""
        return self._table(tables.confusion)

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """One row for each test of a sample by a candidate."""
        return self._table(tables.predictions)

    @cached_property
    def diagnostics(self) -> pd.DataFrame:
        """One row for each trial that reported curves, a chosen structure or an attention gate."""
        return self._table(tables.diagnostics)

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """One row for each dataset and pair of candidates, with their paired test."""
        return self._table(tables.pairs)

    @cached_property
    def summary(self) -> pd.DataFrame | None:
        """One row for each candidate over all the datasets, where there are several."""
        return across.summary(self.standings) if len(self.standings) > 1 else None

    @property
    def audit(self) -> dict[str, dict[str, Any]]:
        """Each dataset's leak audit."""
        return {name: truth.facts["audit"] for name, truth in self.run.truths.items()}

    @property
    def verdict(self) -> str:
        """Each dataset's verdict in plain words, a line each."""
        return harmless("\n".join(" ".join(verdict(*pair)) for pair in self._boards()))

    @property
    def ok(self) -> bool:
        """Whether no candidate failed or timed out."""
        return not self.leaderboard["status"].isin(["failed", "timeout"]).any()

    def write_tables(self, folder: str | Path) -> None:
        """Export every table as a CSV file. One that has been edited is left as it is."""
        place = RunFolder(Path(folder))
        place.set_unlisted_aside()
        for name in TABLES:
            if (table := getattr(self, name)) is not None:
                place.tables.write_all({place.path / f"{name}.csv": as_csv(table)})

    def draw(self, folder: str | Path, jobs: int | None = None) -> Path:
        """Write `report.html` and `figures/` in `folder`. Returns the path of the page.

        Many datasets are drawn by `jobs` workers, by default one for each core.
        """
        from leafboard.report.publish import publish

        place = RunFolder(Path(folder))
        place.set_unlisted_aside()
        return publish(self._shareable, place.path, jobs)

    def figure(self, name: str, dataset: str | None = None) -> "Figure":
        """One figure, such as "roc", as a Matplotlib figure to change and save.

        `dataset` says whose, where there are several.
        """
        from leafboard.report.publish import one_figure

        return one_figure(self._shareable, name, dataset)

    def __rich_console__(self, *_: object) -> Iterator[RenderableType]:
        for index, (standings, board) in enumerate(self._boards()):
            yield from [""] if index else []
            own = self.per_class["dataset"] == standings.truth.name
            yield from leaderboard_view(standings, board, self.per_class[own])
        yield from (f"\n{note}" for note in self.run.manifest["notes"])
        if self.summary is not None:
            yield from summary_view(self.summary)

    def __repr__(self) -> str:
        return "".join(segment.text for segment in console().render(self))

    def _repr_html_(self) -> str:
        page = Console(file=io.StringIO(), record=True, width=100, force_jupyter=False)
        page.print(self)
        return page.export_html(inline_styles=True, code_format="<pre>{code}</pre>")

    @cached_property
    def _shareable(self) -> "Result":
        cleaned = without_paths(self._unmerged)
        return self if cleaned is self._unmerged else Result(cleaned)

    def _boards(self) -> Iterator[tuple[Standings, pd.DataFrame]]:
        for standings in self.standings:
            yield standings, self.leaderboard[self.leaderboard["dataset"] == standings.truth.name]

    def _table(self, build: Callable[[Standings], pd.DataFrame]) -> pd.DataFrame:
        return pd.concat([build(standings) for standings in self.standings], ignore_index=True)
