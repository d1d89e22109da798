"""Measuring the scores of a baseline, over as many seeds as each candidate needs."""

import numpy as np

from leafboard.audit.precautions import RUNS
from leafboard.core.errors import StudyError
from leafboard.core.metrics import LOWER_IS_BETTER, MetricName
from leafboard.core.run import Truth
from leafboard.core.study import Options
from leafboard.core.trial import Candidate, is_tuned
from leafboard.gate.baseline import Baseline, HeldDataset, HeldScore
from leafboard.gate.replay import candidate_of, replay, study_of, written_folds
from leafboard.gate.tolerance import spreads, tolerances
from leafboard.plan.planning import SplitDataset
from leafboard.score.outcome import Outcome
from leafboard.score.sums import sums_by, values

Row = tuple[str, str]
Key = tuple[MetricName, str | None]


def measured(outcome: Outcome, metric: MetricName) -> dict[Key, tuple[float, int]]:
    """The value and the tests of CCR, of the ranking metric, and of each tested class's recall."""
    confusion = outcome.predictions.confusion
    measures, tests = values(sums_by(outcome.predictions)[0]), confusion.sum(axis=1).tolist()
    overall: tuple[MetricName, ...] = ("ccr", metric)
    found: dict[Key, tuple[float, int]] = {
        (name, None): (float(measures[name]), sum(tests))
        for name in overall
        if not np.isnan(measures[name])
    }
    classes = zip(outcome.truth.classes, confusion.diagonal().tolist(), tests, strict=True)
    return found | {("ccr", name): (hits / count, count) for name, hits, count in classes if count}


def with_scores(
    baseline: Baseline, datasets: list[SplitDataset], rows: list[Row], options: Options
) -> Baseline:
    """The baseline with the scores of these (dataset, candidate) rows, all from today's code."""
    runs, metric = _runs(baseline, datasets, rows, options), study_of(baseline).rank_by
    found = {row: [measured(run, metric) for run in each] for row, each in runs.items()}
    varying = sum(any(seed != each[0] for seed in each) for each in found.values())
    scores, held = [], dict(baseline.datasets)
    for (dataset, name), each in found.items():
        held[dataset] = held_dataset(runs[dataset, name][0].truth, held[dataset].source)
        keys = [key for key in each[0] if all(key in seed for seed in each)]
        measures = np.array([[seed[key][0] for key in keys] for seed in each])
        tests = np.array([each[0][key][1] for key in keys])
        overall = sum(of is None for _, of in keys)
        limits = tolerances(
            measures, tests, varying, overall, keys[overall - 1][0] in LOWER_IS_BETTER
        )
        limits = limits if baseline.tolerance is None else np.full(len(tests), baseline.tolerance)
        numbers = {
            "value": measures.mean(axis=0),
            "spread": spreads(measures, overall),
            "tolerance": limits,
        }
        for index, (kind, of) in enumerate(keys):
            own = {field: round(float(column[index]), 6) for field, column in numbers.items()}
            where = {"dataset": dataset, "candidate": name, "recall_of": of, "metric": kind}
            scores.append(HeldScore.model_validate({**where, "tests": int(tests[index]), **own}))
    return baseline.model_copy(update={"scores": scores, "datasets": held})


def held_dataset(truth: Truth, source: str) -> HeldDataset:
    """What a baseline keeps of a dataset."""
    given = truth.facts["protocol"] in ("given", "fixed-test")
    groups = None if truth.facts["grouped_by"] == RUNS else truth.groups
    folds = None if given else written_folds(truth.tests, groups, len(truth.y))
    return HeldDataset(source=source, fingerprint=truth.facts["fingerprint"], folds=folds)


def _runs(
    baseline: Baseline, datasets: list[SplitDataset], rows: list[Row], options: Options
) -> dict[Row, list[Outcome]]:
    """Two seeds of every row, and all the seeds of those that depend on it."""
    data = {split.dataset.name: split for split in datasets}
    made = {name: candidate_of(name, baseline) for name in baseline.models}
    runs: dict[Row, list[Outcome]] = {row: [] for row in rows}

    def train(rows: list[Row], offsets: range) -> None:
        seeds = [baseline.study["seed"] + offset for offset in offsets]
        wanted = [(data[dataset], made[name], seed) for dataset, name in rows for seed in seeds]
        for outcome in replay(baseline, wanted, options):
            if outcome.status != "ok":
                reason = "; ".join(outcome.notes)
                raise StudyError(f"No baseline was written: {outcome.name}: {reason}")
            runs[outcome.truth.name, outcome.name].append(outcome)

    train(rows, range(2))
    random = [row for row, two in runs.items() if _is_random(made[row[1]], *two)]
    train(random, range(2, baseline.seeds))
    return runs


def _is_random(candidate: Candidate, one: Outcome, other: Outcome) -> bool:
    """Two seeds can agree by luck, so a seed that is free to vary counts too."""
    free_seed = candidate.settings.get("random_state", 0) is None
    free_seed |= is_tuned(candidate.described())  # By its inner folds.
    first, second = one.predictions, other.predictions
    same = np.array_equal(first.predicted, second.predicted)
    return free_seed or not (same and np.array_equal(first.scores, second.scores))  # type: ignore[arg-type]
