"""The result of a study: its tables, and the ways to show and save them."""

import io
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
from rich.console import Console, RenderableType

from leafboard.console.terminal import console, harmless
from leafboard.report.export import as_csv
from leafboard.report.paths import without_paths
from leafboard.report.summary import leaderboard_view, summary_view
from leafboard.report.verdict import verdict
from leafboard.score.scored import Scored
from leafboard.score.standings import Standings
from leafboard.store.folder import TABLES, RunFolder

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Result(Scored):
    """A finished study. Each table is a DataFrame with the columns of its CSV file.

    Printed, or in a notebook, it shows what the command does.
    """

    @classmethod
    def read(cls, folder: str | Path) -> Result:
        """The result that a run stored in `folder`."""
        return cls(RunFolder(Path(folder)).read())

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

    def figure(self, name: str, dataset: str | None = None) -> Figure:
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
    def _shareable(self) -> Scored:
        cleaned = without_paths(self.unmerged)
        return self if cleaned is self.unmerged else Scored(cleaned)

    def _boards(self) -> Iterator[tuple[Standings, pd.DataFrame]]:
        for standings in self.standings:
            yield standings, self.leaderboard[self.leaderboard["dataset"] == standings.truth.name]
