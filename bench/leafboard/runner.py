"""A study from end to end: plan, execute, store, score and report."""

from collections.abc import Generator, Sequence
from contextlib import closing, nullcontext

from leafboard.execute.cluster import run_on_cluster
from leafboard.execute.local import run_locally
from leafboard.explain.request import explaining, illustrated
from leafboard.featurise.trials import with_inputs
from leafboard.plan.trials import Plan, Trial
from leafboard.report.findings import findings
from leafboard.report.progress import progress_bar
from leafboard.report.terminal import say
from leafboard.result import Result
from leafboard.store import cache
from leafboard.store.folder import RunFolder
from leafboard.store.record import Record
from leafboard.store.run import Run
from leafboard.study import Options
from leafboard_datasets.cache import cache_folder
from leafboard_datasets.names import counted


def run_plan(plan: Plan, options: Options) -> Result:
    """Run every trial. With `options.out`, each record is stored as its trial ends."""
    run = illustrated(Run.planned(plan), plan, options.explain)
    folder = None if options.out is None else RunFolder(options.out)
    with nullcontext() if folder is None else folder.storing(run):
        if options.progress:
            _announce(plan, run)
        trials = explaining(plan.trials) if options.explain else plan.trials
        with closing(finished_trials(trials, options)) as finished:
            for trial, record in finished:
                run.records[trial.key] = record
                if folder is not None:
                    folder.add(trial.key, record)
        result = Result(run)
        if folder is not None:
            result.write_tables(folder.path)
            if options.report:
                result.draw(folder.path, options.jobs)
    return result


def finished_trials(
    trials: Sequence[Trial], options: Options
) -> Generator[tuple[Trial, Record], None, None]:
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
        with_inputs(waiting, options) as waiting,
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


def _announce(plan: Plan, run: Run) -> None:
    for name, truth in run.truths.items():
        for note in truth.facts["notes"]:
            say(f"{name}: {note}")
        for finding in findings(truth.facts):
            if finding.warning:
                say(f"{name}: {finding.text}", style="yellow")
    for note in run.manifest["notes"]:
        say(note, style="yellow")
    trials = counted(len(plan.trials), "trial")
    say(f"The study has {trials} of {counted(len(plan.candidates), 'candidate')}.")
