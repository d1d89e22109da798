"""A run with all its tables."""

from collections.abc import Callable
from functools import cached_property

import pandas as pd

from leafboard.core.run import Run
from leafboard.score import across, tables
from leafboard.score.leaderboard import leaderboard
from leafboard.score.merged import merged
from leafboard.score.outcome import outcomes
from leafboard.score.standings import Standings


class Scored:
    """Each table is a DataFrame with the columns of its CSV file, made when first asked for."""

    def __init__(self, run: Run) -> None:
        self.unmerged = run
        self.run = run = merged(run)
        study = run.manifest["study"]
        self.standings = [
            Standings(truth, outcomes(run, truth), study["rank_by"], study["seed"])
            for truth in run.truths.values()
        ]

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

    def _table(self, build: Callable[[Standings], pd.DataFrame]) -> pd.DataFrame:
        return pd.concat([build(standings) for standings in self.standings], ignore_index=True)
