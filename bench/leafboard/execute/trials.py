"""From trials to their records: out of the cache, or through workers here or on a cluster."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

from leafboard.console.terminal import progress_bar, say
from leafboard.core.record import Record
from leafboard.core.run import Run
from leafboard.core.study import Options
from leafboard.core.trial import Samples, Trial
from leafboard.execute.cluster import run_on_cluster
from leafboard.execute.kinds import kind_of
from leafboard.execute.local import run_locally
from leafboard.plan.planning import Plan
from leafboard.store import cache
from leafboard_datasets import cache_folder


def finished_trials(trials: Sequence[Trial], options: Options) -> Generator[tuple[Trial, Record]]:
    """Each trial with its record: those in the cache at once, the others as they end."""
    waiting = []
    for trial in trials:
        if options.cache and (record := cache.recall(trial, options.timeout)):
            yield trial, record
        else:
            waiting.append(trial)
    if options.progress and len(waiting) < len(trials):
        say(f"{len(trials) - len(waiting):,} came from the cache.")
    if not waiting:
        return
    execute, caching = run_on_cluster if options.scheduler else run_locally, options.cache
    with (
        _with_inputs(waiting, options) as waiting,
        progress_bar(len(waiting), options.progress) as advance,
        closing(execute(waiting, options)) as finished,
    ):
        for trial, record in finished:
            try:
                if caching:
                    cache.keep(trial, record)
            except OSError as error:
                caching = False
                say(
                    f"Going on without the cache in {cache_folder()}: {error.strerror}.",
                    "yellow",
                )
            yield trial, record
            advance(trial.candidate.name)


def explaining(plan: Plan, run: Run) -> tuple[list[Trial], Run]:
    """The plan's trials, asked to explain; and the run with any pictures that those will show."""
    kind, truths = kind_of(plan.candidates[0].backbone), {}
    firsts = {data.dataset.name: data.folds[0] for data in plan.datasets}
    for data, (name, truth) in zip(plan.datasets, run.truths.items(), strict=True):
        test = firsts[name].test
        shown = kind.thumbnails(data.dataset.values[test], truth.y[test])
        truths[name] = replace(truth, thumbnails=shown)
    trials = [
        replace(t, explain=kind.explains_every_fold or t.fold is firsts[t.dataset.name])
        for t in plan.trials
    ]
    return trials, replace(run, truths=truths)


@contextmanager
def _with_inputs(trials: Sequence[Trial], options: Options) -> Iterator[list[Trial]]:
    """The same trials, ready to run. Those that take the same input share it."""
    made: dict[tuple[str, str], Samples] = {}

    def ready(trial: Trial) -> Trial:
        backbone, form = trial.candidate.backbone, trial.candidate.input
        name = trial.samples.fingerprint, f"{backbone} {form}" * bool(backbone)
        if name not in made:
            X = kind_of(backbone).inputs(trial.dataset.values, form, options, root)
            made[name] = trial.samples._replace(X=X, form=name[1])
        return replace(trial, samples=made[name])

    with cache.maps_root(options.cache) as root:
        yield [ready(trial) for trial in trials]
