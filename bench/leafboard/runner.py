"""A study from end to end: plan, execute, store, score and report."""

from contextlib import closing

from leafboard.execute.local import run_locally
from leafboard.plan.trials import Plan
from leafboard.report.progress import progress_bar
from leafboard.report.terminal import counted, say
from leafboard.result import Result
from leafboard.store.folder import RunFolder
from leafboard.store.run import Run
from leafboard.study import Options


def run_plan(plan: Plan, options: Options) -> Result:
    """Run every trial. With `options.out`, each record is stored as its trial ends."""
    run = Run.planned(plan)
    folder = None if options.out is None else RunFolder(options.out)
    if folder is not None:
        folder.begin(run)
    if options.progress:
        _announce(plan)
    with (
        progress_bar(len(plan.trials), options.progress) as advance,
        closing(run_locally(plan.trials, options.jobs, options.timeout)) as finished,
    ):
        for trial, record in finished:
            run.records[trial.key] = record
            if folder is not None:
                folder.add(trial.key, record)
            advance(trial.candidate.name)
    result = Result(run)
    if folder is not None:
        result.write_tables(folder.path)
        if options.report:
            result.draw(folder.path)
    return result


def _announce(plan: Plan) -> None:
    for data in plan.datasets:
        for note in data.dataset.notes:
            say(f"{data.dataset.name}: {note}")
    trials = counted(len(plan.trials), "trial")
    say(f"Running {trials} of {counted(len(plan.candidates), 'candidate')}.")
