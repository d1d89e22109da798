"""Recording the accuracy to hold."""

from pathlib import Path
from typing import Any

from leafboard.console.terminal import say
from leafboard.core.errors import StudyError
from leafboard.core.options import TRAINING, StudyOptions
from leafboard.core.run import Run
from leafboard.core.study import Options
from leafboard.gate.baseline import FORMAT_VERSION, Baseline, HeldCandidate
from leafboard.gate.measure import held_dataset, measured, with_scores
from leafboard.gate.replay import candidate_of, datasets_of
from leafboard.score.merged import merged
from leafboard.score.outcome import Outcome, outcomes
from leafboard.store.folder import RunFolder
from leafboard_classifiers import ModelError
from leafboard_datasets import BUILT_IN, declared

_STUDY = [name for name in declared(StudyOptions) if name not in ("models", "settings", *TRAINING)]


def from_run(folder: Path, seeds: int, tolerance: float | None, options: Options) -> Baseline:
    """A baseline for the ok rows of a stored run."""
    folder = folder.expanduser()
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
        study={name: study[name] for name in _STUDY if study.get(name) not in (None, {})},
        seeds=seeds,
        tolerance=tolerance,
        models={o.name: _held_model(o.row) for o in first},
        datasets={truth.name: held_dataset(truth, source) for truth, source in sources},
        figures=[],
    )
    baseline = _located(baseline, folder / run.manifest["working_directory"])
    rows = {
        (outcome.truth.name, outcome.name): measured(outcome, "ccr")["ccr", None][0]
        for outcome in first
    }
    baseline = with_scores(baseline, datasets_of(baseline), list(rows), options)
    for score in baseline.scores:
        then = rows[score.dataset, score.candidate]
        if score.key == ("ccr", None) and abs(then - score.value) > score.tolerance:
            now = f"but holds {score.value:.1%} now"
            say(f"{score.candidate} scored {then:.1%} in {folder}, {now}.", "yellow")
    return baseline


def renewed(baseline: Baseline, options: Options) -> Baseline:
    """The same study with today's scores. Changed data gets new folds; vanished models go."""
    models = {}
    for name, model in baseline.models.items():
        try:
            candidate_of(name, baseline)
            models[name] = model
        except ModelError as error:
            say(f"Left out {name}: {error}", "yellow")
    if not models:
        raise StudyError("Every model has vanished, so there is no accuracy to hold.")
    rows = dict.fromkeys((f.dataset, f.candidate) for f in baseline.scores if f.candidate in models)
    datasets = datasets_of(baseline, may_change=True)
    return with_scores(
        baseline.model_copy(update={"models": models}), datasets, list(rows), options
    )


def _held_model(row: dict[str, Any]) -> HeldCandidate:
    training = {name: row[name] for name in TRAINING if name in row}
    return HeldCandidate(model=row["source"], settings=row["set"], **training)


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


def _located(baseline: Baseline, home: Path) -> Baseline:
    """Paths start where the run was made; or here, if its folder has moved and lost the way."""
    moved = baseline.moved(home, Path())
    sources = [dataset.source for dataset in moved.datasets.values()]
    return moved if all(s in BUILT_IN or Path(s).exists() for s in sources) else baseline
