"""What a run needs for its figures beyond its predictions."""

from dataclasses import replace

from leafboard.explain.photographs import shown_rows, thumbnails
from leafboard.explain.profiles import profiles
from leafboard.plan.trials import Plan, Trial
from leafboard.store.run import Run


def illustrated(run: Run, plan: Plan, explain: bool) -> Run:
    """The run with its datasets' mean spectra. It holds photographs only if asked to `explain`."""
    truths = {}
    for data, (name, truth) in zip(plan.datasets, run.truths.items(), strict=True):
        truths[name] = replace(truth, spectra=profiles(data, plan))
        if explain and (photos := data.dataset.photos) is not None:
            test = data.folds[0].test
            shown = thumbnails(photos[test[shown_rows(truth.y[test])]])
            truths[name] = replace(truth, thumbnails=shown)
    return replace(run, truths=truths)


def explaining(trials: list[Trial]) -> list[Trial]:
    """The trials, asked to explain. Of photographs only the first fold's are drawn."""
    return [
        replace(
            trial, explain=trial.data.dataset.photos is None or trial.fold is trial.data.folds[0]
        )
        for trial in trials
    ]
