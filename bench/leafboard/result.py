"""The result of a study: its tables, and the ways to show and save them."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
from rich.console import RenderableType

from leafboard.report.export import write_csv
from leafboard.report.summary import describe_dataset, describe_protocol, leaderboard_view
from leafboard.report.terminal import console
from leafboard.score import tables
from leafboard.score.outcome import Outcome, outcomes
from leafboard.store.folder import TABLES, RunFolder
from leafboard.store.run import Run


class Result:
    """A finished study. Each table is a DataFrame with the columns of its CSV file.

    It prints as the terminal's leaderboard, and shows as a table in a notebook.
    """

    def __init__(self, run: Run) -> None:
        self.run = run
        self._outcomes = {name: outcomes(run, truth) for name, truth in run.truths.items()}

    @classmethod
    def read(cls, folder: str | Path) -> "Result":
        """The result that a run stored in `folder`."""
        return cls(RunFolder(Path(folder)).read())

    @cached_property
    def leaderboard(self) -> pd.DataFrame:
        """One row for each dataset and candidate, best first."""
        return self._table(tables.leaderboard)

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

    @property
    def ok(self) -> bool:
        """Whether no candidate failed or timed out."""
        return not self.leaderboard["status"].isin(["failed", "timeout"]).any()

    def write_tables(self, folder: Path) -> None:
        """Export every table as a CSV file."""
        for name in TABLES:
            write_csv(getattr(self, name), folder / f"{name}.csv")

    def draw(self, folder: Path) -> None:
        """Draw every figure into `folder/figures`."""
        from leafboard.report.figures import draw_dataset, file_stems

        for name, stem in zip(self._outcomes, file_stems(list(self._outcomes)), strict=True):
            draw_dataset(self._board(name), self._outcomes[name], folder / "figures", stem)

    def __rich_console__(self, *_: object) -> Iterator[RenderableType]:
        for index, (name, truth) in enumerate(self.run.truths.items()):
            yield from [""] if index else []
            yield from leaderboard_view(truth.facts, self._board(name))

    def __repr__(self) -> str:
        plain = console()
        return "".join(segment.text for segment in plain.render(self))

    def _repr_html_(self) -> str:
        shown = ["rank", "candidate", "status", *tables.HEADLINE, "fit_s", "note"]
        parts = []
        for name, truth in self.run.truths.items():
            heading = f"{describe_dataset(truth.facts)}; {describe_protocol(truth.facts)}"
            formats: dict[Any, Any] = dict.fromkeys(tables.HEADLINE, "{:.1%}") | {"fit_s": "{:.3g}"}
            styled = self._board(name)[shown].style.format(formats, na_rep="", escape="html")
            parts.append(styled.hide().set_caption(escape(heading)).to_html())
        return "\n".join(parts)

    def _board(self, dataset: str) -> pd.DataFrame:
        return self.leaderboard[self.leaderboard["dataset"] == dataset]

    def _table(self, build: Callable[[Sequence[Outcome]], pd.DataFrame]) -> pd.DataFrame:
        return pd.concat([build(found) for found in self._outcomes.values()], ignore_index=True)
