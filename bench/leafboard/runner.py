"""A study from end to end: plan, execute, store, score and report."""

from contextlib import closing, nullcontext

from leafboard.console.terminal import say
from leafboard.core.run import Run
from leafboard.core.study import Options
from leafboard.execute.trials import explaining, finished_trials
from leafboard.plan.manifest import planned_run
from leafboard.plan.planning import Plan
from leafboard.report.findings import findings
from leafboard.result import Result
from leafboard.store.folder import RunFolder
from leafboard_datasets import counted


def run_plan(plan: Plan, options: Options) -> Result:
    """Run every trial. With `options.out`, each record is stored as its trial ends."""
    trials, run = plan.trials, planned_run(plan)
    if options.explain:
        trials, run = explaining(plan, run)
    folder = None if options.out is None else RunFolder(options.out)
    with nullcontext() if folder is None else folder.storing(run):
        if options.progress:
            _announce(plan, run)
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
