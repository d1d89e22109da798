"""Measuring the figures of a baseline, over as many seeds as each candidate needs."""

import numpy as np

from leafboard.errors import StudyError
from leafboard.gate.baseline import Baseline, Figure, HeldDataset
from leafboard.gate.replay import candidate_of, replay, written_folds
from leafboard.gate.tolerance import spreads, tolerances
from leafboard.plan.candidates import Candidate
from leafboard.plan.trials import SplitDataset
from leafboard.score.outcome import Outcome
from leafboard.store.run import Truth
from leafboard.study import Options
from leafboard_classifiers.arrays import Floats, Ints

Row = tuple[str, str]


def measured(outcome: Outcome) -> tuple[list[str | None], Floats, Ints]:
    """CCR and each tested class's recall: the classes (None first), the values, and the tests."""
    confusion = outcome.predictions.confusion
    tests = np.r_[confusion.sum(), confusion.sum(axis=1)]
    hits, names = np.r_[confusion.trace(), confusion.diagonal()], [None, *outcome.truth.classes]
    kept = np.flatnonzero(tests)
    return [names[index] for index in kept], hits[kept] / tests[kept], tests[kept]


def with_figures(
    baseline: Baseline, datasets: list[SplitDataset], rows: list[Row], options: Options
) -> Baseline:
    """The baseline with the figures of these (dataset, candidate) rows, all from today's code."""
    runs = _runs(baseline, datasets, rows, options)
    values = {row: np.array([measured(run)[1] for run in each]) for row, each in runs.items()}
    varying = sum(bool(spreads(each).any()) for each in values.values())
    figures, held = [], dict(baseline.datasets)
    for (dataset, name), each in values.items():
        first = runs[dataset, name][0]
        held[dataset] = held_dataset(first.truth, held[dataset].source)
        classes, _, tests = measured(first)
        limits = tolerances(each, tests, varying)
        limits = limits if baseline.tolerance is None else np.full(len(tests), baseline.tolerance)
        numbers = {"value": each.mean(axis=0), "spread": spreads(each), "tolerance": limits}
        for index, of in enumerate(classes):
            own = {field: round(float(column[index]), 6) for field, column in numbers.items()}
            figures.append(
                Figure(
                    dataset=dataset, candidate=name, recall_of=of, tests=int(tests[index]), **own
                )
            )
    return baseline.model_copy(update={"figures": figures, "datasets": held})


def held_dataset(truth: Truth, source: str) -> HeldDataset:
    """What a baseline keeps of a dataset."""
    given = truth.facts["protocol"] in ("given", "fixed-test")
    folds = None if given else written_folds(truth.tests, truth.groups, len(truth.y))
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
    return free_seed or not np.array_equal(one.predictions.predicted, other.predictions.predicted)
