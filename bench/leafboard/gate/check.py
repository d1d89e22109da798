"""Checking today's accuracy against a baseline."""

import math
import os
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from leafboard.console.terminal import shown
from leafboard.core.errors import StudyError
from leafboard.core.metrics import LOWER_IS_BETTER
from leafboard.core.study import Options
from leafboard.gate.baseline import Baseline, HeldScore
from leafboard.gate.measure import measured
from leafboard.gate.replay import candidate_of, datasets_of, replay, study_of
from leafboard_classifiers import ModelError

# Stored scores are rounded to six places.
_ROUNDING = 2e-6


class Movement(NamedTuple):
    """A held score, and its value now."""

    score: HeldScore
    now: float

    @property
    def change(self) -> float:
        """Up is positive."""
        change = self.now - self.score.value
        return 0 if abs(change) <= _ROUNDING else change

    @property
    def beyond_tolerance(self) -> bool:
        """Whether it moved, either way, by more than the seed explains."""
        return not abs(self.change) <= self.score.tolerance + _ROUNDING

    @property
    def worse(self) -> bool:
        """Whether it moved the wrong way, or no longer exists."""
        return not self.change * (-1 if self.score.metric in LOWER_IS_BETTER else 1) >= 0

    def __str__(self) -> str:
        score = self.score
        then, now = (shown(score.metric, value, "%") for value in (score.value, self.now))
        if not now:
            return f"{score.name} was {then}, and can no longer be worked out"
        return (
            f"{score.name} {'fell' if self.change < 0 else 'rose'} from {then} to {now}, beyond "
            f"the tolerance of {shown(score.metric, score.tolerance, ' points')}"
        )


@dataclass
class Row:
    """One candidate on one dataset: its held scores (CCR first), and what became of them."""

    scores: list[HeldScore]
    movements: list[Movement] = field(default_factory=list)
    problem: str = ""

    @property
    def name(self) -> str:
        """The candidate and its dataset."""
        return f"{self.scores[0].candidate} on {self.scores[0].dataset}"

    @property
    def failures(self) -> list[str]:
        """Why it does not pass."""
        drops = [str(m) for m in self.movements if m.beyond_tolerance and m.worse]
        return [self.problem] if self.problem else drops


@dataclass(frozen=True)
class Check:
    """What `check` found."""

    rows: list[Row]
    seeds: int

    @property
    def failures(self) -> list[str]:
        """Every regression, a sentence each. The gate passes when there is none."""
        return [f"{row.name}: {failure}." for row in self.rows for failure in row.failures]


def held_rows(baseline: Baseline, tolerance: float | None = None) -> dict[tuple[str, str], Row]:
    """The baseline's scores by dataset and candidate, perhaps with another tolerance."""
    rows: dict[tuple[str, str], Row] = {}
    for score in baseline.scores:
        changed = score.model_copy(update={} if tolerance is None else {"tolerance": tolerance})
        rows.setdefault((score.dataset, score.candidate), Row([])).scores.append(changed)
    return rows


def check(baseline: Baseline, seed: int | None, tolerance: float | None, options: Options) -> Check:
    """Train every held candidate afresh on the stored folds, and compare."""
    datasets = {data.dataset.name: data for data in datasets_of(baseline)}
    rows, wanted = held_rows(baseline, tolerance), []
    seed = baseline.study.get("seed", 0) if seed is None else seed
    for (dataset, name), row in rows.items():
        try:
            wanted.append((datasets[dataset], candidate_of(name, baseline), seed))
        except ModelError as error:
            row.problem = f"vanished: {str(error).rstrip('.')}"
        except KeyError as error:
            raise StudyError(
                f"The baseline has scores for {error}, but does not list it."
            ) from None
    for outcome in replay(baseline, wanted, options):
        row = rows[outcome.truth.name, outcome.name]
        if outcome.status == "ok":
            now = measured(outcome, study_of(baseline).rank_by)
            row.movements = [Movement(f, now.get(f.key, [math.nan])[0]) for f in row.scores]
        else:
            row.problem = f"{outcome.status}: {'; '.join(outcome.notes)}"
    return Check(list(rows.values()), baseline.seeds)


def assert_accuracy_holds(
    baseline: str | os.PathLike[str],
    *,
    seed: int | None = None,
    tolerance: float | None = None,
    jobs: int | None = None,
    timeout: float | None = None,
) -> None:
    """`leafboard check` for a test suite.

    Args:
        baseline: A file from `leafboard baseline`.
        seed: Seeds the models. By default the baseline's own.
        tolerance: In percentage points, in place of the baseline's.
        jobs: Worker processes.
        timeout: Seconds after which a trial is stopped.

    Raises:
        AssertionError: Listing every regression.
        ValueError: The data has changed, or the file is not a baseline.
    """
    __tracebackhide__ = True
    options = Options.of(jobs=jobs, timeout=timeout, progress=False)
    found = check(Baseline.read(Path(baseline)), seed, as_fraction(tolerance), options)
    if found.failures:
        raise AssertionError("\n".join(found.failures))


def as_fraction(points: float | None) -> float | None:
    """A tolerance as users give it, in percentage points, as a fraction."""
    if points is not None and not 0 <= points <= 100:
        raise StudyError(f"The tolerance is in percentage points, from 0 to 100, not {points:g}.")
    return None if points is None else points / 100
