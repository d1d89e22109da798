"""One dataset's results, as the figures want them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from leafboard.core.metrics import METRIC_NAMES, NOT_RATES
from leafboard.core.run import Truth
from leafboard.report.figures.style import Looks, fitted
from leafboard.report.summary import class_recalls, describe_protocol
from leafboard.score.outcome import Outcome
from leafboard.score.standings import Standings
from leafboard_datasets import Floats

MOST_ROWS = 40


@dataclass(frozen=True, eq=False)
class Scorecard:
    """A dataset's standings with its rows of the leaderboard and of the per-class table."""

    standings: Standings
    looks: Looks
    board: pd.DataFrame
    per_class: pd.DataFrame

    @property
    def truth(self) -> Truth:
        """The dataset."""
        return self.standings.truth

    @property
    def title(self) -> str:
        """The dataset's name, cut to a line."""
        return fitted([self.truth.name], 60, 1)[0]

    @property
    def ranked(self) -> list[Outcome]:
        """The outcomes that rank, best first. Only these are drawn."""
        return [self.standings.ok[name] for name in self.standings.ranks]

    @property
    def names(self) -> list[str]:
        """The names of as many of the best as a figure has rows for."""
        return list(self.standings.ranks)[:MOST_ROWS]

    @property
    def starred(self) -> list[str]:
        """The leader and those that cannot be told from it, unless it stands alone."""
        return self.standings.tied if len(self.standings.tied) > 1 else []

    @cached_property
    def recalls(self) -> pd.DataFrame:
        """Each ok candidate's recall of each class."""
        return class_recalls(self.standings, self.per_class)

    def scores(self, names: list[str], metric: str = "") -> Floats:
        """Values, low limits and high limits, shape (3, names). Rates are in percent."""
        metric = metric or self.standings.metric
        columns = [metric + end for end in ("", "_low", "_high")]
        values: Floats = self.board.set_index("candidate").loc[names, columns].to_numpy(float).T
        return values * (1 if metric in NOT_RATES else 100)

    def subject(self, drawn: int = 0, of: int = 0) -> str:
        """The line under a title. It says so if only the best `drawn` are there."""
        of = of or len(self.standings.ranks)
        part = f"; the best {drawn} of {of}" if 0 < drawn < of else ""
        return f"{self.title}, {describe_protocol(self.truth.facts)}{part}"

    def reported(self, key: str) -> dict[str, list[Floats]]:
        """Each trial's list of numbers under `key`, for the candidates that always give one."""
        found = {
            outcome.name: [record.diagnostics.get(key) for record in outcome.records.values()]
            for outcome in self.ranked
        }
        return {
            name: [np.array(values, float) for values in trials]
            for name, trials in found.items()
            if all(map(_is_series, trials))
        }


def axis_label(metric: str) -> str:
    """A metric's name, with its unit."""
    return METRIC_NAMES[metric] + ("" if metric in NOT_RATES else " (%)")


def _is_series(values: Any) -> bool:
    """A plug-in may mean something else by one of our keys."""
    numeric = isinstance(values, list) and all(isinstance(v, int | float) for v in values)
    return bool(numeric and values and np.isfinite(values).all())
