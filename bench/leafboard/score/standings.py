"""One dataset's candidates side by side: their scores, how sure those are, and who is ahead."""

from collections.abc import Sequence
from functools import cached_property
from itertools import combinations

import numpy as np

from leafboard.core.metrics import LOWER_IS_BETTER
from leafboard.core.run import Truth
from leafboard.score import intervals
from leafboard.score.outcome import Outcome
from leafboard.score.paired import Differences, compare_pairs, contributions
from leafboard.score.sums import guessing, hits_in, score_of, sums_by, tests_in, values
from leafboard_datasets import Floats, Ints

# More groups than this are merged at random, which keeps them independent and bounds the cost.
_MOST_BLOCKS = 1000


class Standings:
    """The statistics of one dataset. Each is worked out when first asked for.

    Attributes:
        ok: The outcomes that have predictions, by name.
        sign: 1 where more of the ranking metric is better, else -1.
        samples: How many distinct samples were tested.
        units: How many independent units (groups, else rows) those come from.
    """

    def __init__(self, truth: Truth, outcomes: Sequence[Outcome], metric: str, seed: int) -> None:
        self.truth, self.outcomes, self.metric, self._seed = truth, outcomes, metric, seed
        self.ok = {outcome.name: outcome for outcome in outcomes if outcome.status == "ok"}
        self.sign = -1 if metric in LOWER_IS_BETTER else 1
        self._rows = np.concatenate(list(truth.tests.values()))
        self._unit = np.unique(truth.units[self._rows], return_inverse=True)[1]
        self.samples, self.units = len(np.unique(self._rows)), int(self._unit.max()) + 1

    @cached_property
    def sums(self) -> dict[str, Floats]:
        """Each candidate's sums for each unit, or for each block of units."""
        return {
            name: sums_by(outcome.predictions, self._block) for name, outcome in self.ok.items()
        }

    @cached_property
    def scores(self) -> dict[str, dict[str, float]]:
        """Each candidate's metrics."""
        totals = {name: values(sums.sum(axis=0)) for name, sums in self.sums.items()}
        return {name: {k: float(v) for k, v in total.items()} for name, total in totals.items()}

    @cached_property
    def ranks(self) -> dict[str, int]:
        """The candidates that have the ranking metric, best first. Equals share a rank."""
        merit = {n: round(self.sign * scores[self.metric], 12) for n, scores in self.scores.items()}
        order = sorted((-value, name) for name, value in merit.items() if not np.isnan(value))
        return {name: 1 + sum(other < value for other, _ in order) for value, name in order}

    def intervals(self, name: str) -> dict[str, tuple[float, float]]:
        """A candidate's 95% interval for each metric."""
        sums = self.sums[name]
        ccr = intervals.ccr_interval(hits_in(sums), tests_in(sums), self.samples)
        return intervals.bootstrap_intervals(sums, self._draws, self.units) | {"ccr": ccr}

    def recall_intervals(self, name: str) -> list[tuple[float, float]]:
        """The same for each class's recall, which is the CCR of that class's samples."""
        sums, tested = self.sums[name], self.truth.y[np.unique(self._rows)]
        each = (sums[..., [code]] for code in range(sums.shape[-1]))
        present = (own[tests_in(own) > 0] for own in each)
        return [
            intervals.ccr_interval(hits_in(own), tests_in(own), int(np.sum(tested == code)))
            for code, own in enumerate(present)
        ]

    @cached_property
    def pairs(self) -> dict[tuple[str, str], Differences]:
        """Every pair of ranked candidates, the better first."""
        names = list(self.ranks)
        pairs = list(combinations(range(len(names)), 2))
        tested = self._test([self.sums[name] for name in names], pairs, self.metric)
        return {(names[i], names[j]): found for (i, j), found in zip(pairs, tested, strict=True)}

    @cached_property
    def tied(self) -> list[str]:
        """The leader, and those that cannot be told from it."""
        leader, *others = list(self.ranks) or [""]
        apart = {name for name in others if self.pairs[leader, name].p_value <= intervals.ALPHA}
        return [name for name in self.ranks if name not in apart]

    @cached_property
    def corrected(self) -> float:
        """The leader's score, less its luck in being picked."""
        sums = np.array([self.sums[name] for name in self.ranks])
        return intervals.selection_corrected(sums, self._draws, self.metric, self.sign)

    @cached_property
    def majority(self) -> tuple[int, float]:
        """The code of the commonest class among the tests, and its share."""
        counts = np.bincount(self.truth.y[self._rows])
        return int(counts.argmax()), float(counts.max() / counts.sum())

    @cached_property
    def chance(self) -> float:
        """What guessing scores in the ranking metric."""
        return float(score_of(self._guessing.sum(axis=0), self.metric))

    @cached_property
    def against_chance(self) -> dict[str, Differences]:
        """Each ranked candidate's paired test against guessing."""
        sums = [self._guessing, *(self.sums[name] for name in self.ranks)]
        tested = self._test(sums, [(index, 0) for index in range(1, len(sums))], self.metric)
        return dict(zip(self.ranks, tested, strict=True))

    @cached_property
    def beat_chance(self) -> list[str]:
        """Those that the test shows to be better than guessing."""
        return [
            name
            for name, found in self.against_chance.items()
            if self.sign * found.estimate > 1e-9 and found.p_value <= intervals.ALPHA
            # A class that is never predicted has no precision, which raises the mean of the rest.
            if not (self.metric == "precision" and self.ok[name].never_predicted)
        ]

    @cached_property
    def _guessing(self) -> Floats:
        made = next(iter(self.ok.values())).predictions
        return guessing(made, self._block, commonest=self.metric == "ccr")

    @cached_property
    def _block(self) -> Ints:
        """Each test's unit, or block of units."""
        block: Ints = self._rng(0).permutation(self.units)[self._unit] % _MOST_BLOCKS
        return block

    @cached_property
    def _draws(self) -> Floats:
        return intervals.draw_groups(min(self.units, _MOST_BLOCKS), self._rng(1))

    def _test(
        self, sums: list[Floats], pairs: list[tuple[int, int]], metric: str
    ) -> list[Differences]:
        if not pairs:
            return []
        parts = np.array([contributions(candidate, metric) for candidate in sums])
        found = compare_pairs(parts, np.array(pairs), tests_in(sums[0]), self.samples, self._rng(2))
        return [Differences(*row) for row in zip(*found, strict=True)]

    def _rng(self, stream: int) -> np.random.Generator:
        return np.random.default_rng([self._seed, stream])
