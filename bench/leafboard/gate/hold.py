"""Recording the accuracy to hold."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from leafboard.errors import StudyError
from leafboard.gate.baseline import FORMAT_VERSION, Baseline, Figure, HeldDataset, HeldModel
from leafboard.gate.replay import candidate_of, datasets_of, replay, written_folds
from leafboard.gate.tolerance import spreads, tolerances
from leafboard.plan.candidates import Candidate, Treatment
from leafboard.plan.trials import SplitDataset
from leafboard.report.terminal import say
from leafboard.score.merged import merged
from leafboard.score.outcome import Outcome, outcomes
from leafboard.store.folder import RunFolder
from leafboard.store.run import Run, Truth
from leafboard.study import Options, Reading
from leafboard_classifiers import ModelError
from leafboard_classifiers.arrays import Floats, Ints
from leafboard_datasets import BUILT_IN

_STUDY = (*Reading.model_fields, "protocol", "folds", "repeats", "seed", "merge")


def from_run(folder: Path, seeds: int, tolerance: float | None, options: Options) -> Baseline:
    """A baseline for the ok rows of a stored run."""
    run = merged(RunFolder(folder).read())
    found = [outcome for truth in run.truths.values() for outcome in outcomes(run, truth)]
    first = [outcome for outcome in found if outcome.status == "ok"]
    if not first:
        raise StudyError(f"No model finished in {folder}, so there is no accuracy to hold.")
    for outcome in found:
        if outcome.status != "ok":
            say(f"Left out {outcome.name} on {outcome.truth.name}: {outcome.status}.", "yellow")
    study = run.manifest["study"]
    _refuse_objects(run, first)
    sources = zip(run.truths.values(), study["data"], strict=True)
    baseline = Baseline(
        format="leafboard baseline",
        format_version=FORMAT_VERSION,
        study={name: study[name] for name in _STUDY if study[name] not in (None, {})},
        seeds=seeds,
        tolerance=tolerance,
        models={o.name: _held_model(o.row) for o in first},
        datasets={truth.name: _held(truth, source) for truth, source in sources},
        figures=[],
    )
    home = folder / run.manifest["working_directory"]
    # A folder that was moved no longer leads back to where it was made.
    found_there = all(
        Path(d.source).exists() or d.source in BUILT_IN
        for d in baseline.moved(home, Path()).datasets.values()
    )
    baseline = baseline.moved(home if found_there else Path(), Path())
    held = _measure(
        baseline, datasets_of(baseline), [(o.truth.name, o.name) for o in first], options
    )
    for outcome in first:
        ccr = next(
            f
            for f in held.figures
            if (f.dataset, f.candidate) == (outcome.truth.name, outcome.name)
        )
        if abs((then := measured(outcome)[1][0]) - ccr.value) > ccr.tolerance:
            say(
                f"{outcome.name} scored {then:.1%} in {folder}, but holds {ccr.value:.1%} now.",
                "yellow",
            )
    return held


def renewed(baseline: Baseline, options: Options) -> Baseline:
    """The same study with today's figures. Changed data gets new folds; vanished models go."""
    models = {}
    for name, model in baseline.models.items():
        try:
            candidate_of(name, model)
            models[name] = model
        except ModelError as error:
            say(f"Left out {name}: {error}", "yellow")
    if not models:
        raise StudyError("Every model has vanished, so there is no accuracy to hold.")
    rows = dict.fromkeys(
        (f.dataset, f.candidate) for f in baseline.figures if f.candidate in models
    )
    datasets = datasets_of(baseline, may_change=True)
    return _measure(baseline.model_copy(update={"models": models}), datasets, list(rows), options)


def measured(outcome: Outcome) -> tuple[list[str | None], Floats, Ints]:
    """CCR and each tested class's recall: the classes (None first), the values, and the tests."""
    confusion = outcome.predictions.confusion
    tests = np.r_[confusion.sum(), confusion.sum(axis=1)]
    hits, names = np.r_[confusion.trace(), confusion.diagonal()], [None, *outcome.truth.classes]
    kept = np.flatnonzero(tests)
    return [names[index] for index in kept], hits[kept] / tests[kept], tests[kept]


def _measure(
    baseline: Baseline, datasets: list[SplitDataset], rows: list[tuple[str, str]], options: Options
) -> Baseline:
    """The baseline with the figures of these (dataset, candidate) rows, all from today's code."""
    data = {split.dataset.name: split for split in datasets}
    made = {name: candidate_of(name, model) for name, model in baseline.models.items()}
    runs: dict[tuple[str, str], list[Outcome]] = {row: [] for row in rows}

    def train(rows: Sequence[tuple[str, str]], offsets: range) -> None:
        seeds = [baseline.study["seed"] + offset for offset in offsets]
        wanted = [(data[dataset], made[name], seed) for dataset, name in rows for seed in seeds]
        for outcome in _all_ok(replay(baseline, wanted, options)):
            runs[outcome.truth.name, outcome.name].append(outcome)

    train(rows, range(2))
    train(
        [row for row, two in runs.items() if _is_random(made[row[1]], *two)],
        range(2, baseline.seeds),
    )
    values = {
        row: np.array([measured(outcome)[1] for outcome in each]) for row, each in runs.items()
    }
    varying = sum(bool(spreads(each).any()) for each in values.values())
    figures = []
    for (dataset, name), each in values.items():
        classes, _, tests = measured(runs[dataset, name][0])
        limits = tolerances(each, tests, varying)
        limits = limits if baseline.tolerance is None else np.full(len(tests), baseline.tolerance)
        numbers = np.round([each.mean(axis=0), spreads(each), limits], 6).T.tolist()
        figures += [
            Figure(
                dataset=dataset,
                candidate=name,
                recall_of=c,
                tests=n,
                value=v,
                spread=s,
                tolerance=t,
            )
            for c, n, (v, s, t) in zip(classes, tests.tolist(), numbers, strict=True)
        ]
    held = {
        name: _held(each[0].truth, baseline.datasets[name].source)
        for (name, _), each in runs.items()
    }
    return baseline.model_copy(update={"figures": figures, "datasets": baseline.datasets | held})


def _is_random(candidate: Candidate, one: Outcome, other: Outcome) -> bool:
    """Two seeds can agree by luck, so a seed that is free to vary counts too."""
    free_seed = candidate.settings.get("random_state", 0) is None
    return free_seed or not np.array_equal(one.predictions.predicted, other.predictions.predicted)


def _all_ok(found: list[Outcome]) -> list[Outcome]:
    for outcome in found:
        if outcome.status != "ok":
            raise StudyError(f"No baseline was written: {outcome.name}: {'; '.join(outcome.notes)}")
    return found


def _held(truth: Truth, source: str) -> HeldDataset:
    given = truth.facts["protocol"] == "given"
    folds = None if given else written_folds(truth.tests, truth.groups, len(truth.y))
    return HeldDataset(source=source, fingerprint=truth.facts["fingerprint"], folds=folds)


def _held_model(row: dict[str, Any]) -> HeldModel:
    treatment = {field: row[field] for field in Treatment._fields}
    return HeldModel(model=row["source"], settings=row["set"], **treatment)


def _refuse_objects(run: Run, held: list[Outcome]) -> None:
    study = run.manifest["study"]
    if any(
        isinstance(part, dict)
        for part in (*study["data"], study["label"], study["group"], study["split"])
    ):
        raise StudyError("That run's data was in memory. A baseline needs files and column names.")
    if objects := [outcome.name for outcome in held if outcome.row["source"] is None]:
        raise StudyError(
            f"{objects[0]} was given as an object, which a baseline cannot make again. "
            "Name it as module:Class or file.py:Class."
        )
