"""`leafboard run`."""

import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from leafboard.cli import common
from leafboard.cli.common import Texts, command, option
from leafboard.cli.parsing import parse_merges, parse_settings, split_sources

if TYPE_CHECKING:
    from leafboard.plan.trials import Plan

_RESULTS = Path("leafboard-results")
Text = str | None
Count = int | None


def run(
    data: Annotated[
        Texts,
        typer.Argument(
            metavar="DATA...", help="Files, folders or built-in names; and perhaps a study."
        ),
    ] = None,
    study: Annotated[
        Text, option("NAME", "A built-in study or a TOML file. Flags override it.")
    ] = None,
    label: common.Label = None,
    group: common.Group = None,
    split: common.Split = None,
    bands: common.Bands = None,
    classes: common.Classes = None,
    sheet: common.Sheet = None,
    mask: common.Mask = None,
    white: common.White = None,
    dark: common.Dark = None,
    patch: common.Patch = None,
    vegetation: common.Vegetation = None,
    no_safeguards: common.NoSafeguards = False,
    models: Annotated[
        Texts, option("A,B", "Names, presets, module:Class or file.py:Class. Default: quick.")
    ] = None,
    assignments: Annotated[
        Texts,
        option(
            "MODEL.PARAM=VALUE",
            'Change a setting. MODEL may be a family or "all"; [A,B] tries each value.',
            "--set",
        ),
    ] = None,
    preprocess: Annotated[
        Texts, option("STEP,STEP", 'A chain of steps, or "paper". Repeat it to compare chains.')
    ] = None,
    augment: Annotated[Text, option("N,N", "Add N blends for each training spectrum.")] = None,
    validation: Annotated[Text, option("SHARE", "Of the training fold. Default: 0.1.")] = None,
    train_size: Annotated[
        Text, option("SHARE,SHARE", "Train on this share of all the data.")
    ] = None,
    backbone: common.Backbones = None,
    weights: common.Weights = None,
    protocol: Annotated[
        Text, option("NAME", "given, kfold, holdout or fixed-test. Default: given, else kfold.")
    ] = None,
    folds: Annotated[Count, option("K", "The number of folds. Default: 5.")] = None,
    repeats: Annotated[Count, option("R", "Repeat the protocol with new seeds.")] = None,
    seed: Annotated[Count, option("N", "Seeds all splits and models. Default: 0.")] = None,
    merge: Annotated[Texts, option("NAME=A,B", "Score these classes as one.")] = None,
    rank_by: Annotated[
        Text, option("METRIC", "Such as f_score, auc or log_loss. Default: ccr.")
    ] = None,
    jobs: common.Jobs = None,
    timeout: common.Timeout = None,
    scheduler: Annotated[Text, option("ADDRESS", "Run on this Dask scheduler's workers.")] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither reuse finished trials nor keep them.")
    ] = False,
    no_report: Annotated[
        bool, typer.Option("--no-report", help="Draw no figures and no report.html.")
    ] = False,
    explain: Annotated[
        bool | None,
        typer.Option(
            "--explain",
            help="Also draw what each model looked at. It takes longer.",
            show_default=False,
        ),
    ] = None,
    out: Annotated[
        Path | None, option("DIR", f"Where results go. Default: a folder in {_RESULTS}.")
    ] = None,
) -> None:
    """Train and test classifiers, and rank them.

    Exits with 1 if a model failed or timed out, and with 2 on bad input.
    """
    flags = common.switched_off(locals())
    with command():
        from leafboard.plan.trials import make_plan
        from leafboard.report.terminal import console, say
        from leafboard.runner import run_plan
        from leafboard.store.drawn import PAGE
        from leafboard.study_file import BUILT_IN_STUDIES, resolve

        flags["data"], file = split_sources(data or [], flags.pop("study"), BUILT_IN_STUDIES)
        flags["models"] = models and ",".join(models)
        flags["settings"] = parse_settings(flags.pop("assignments") or [])
        flags["merge"] = merge and parse_merges(merge)
        settings, options = resolve(file, flags)
        plan = make_plan(settings)
        out = options.out or _default_folder(plan)
        result = run_plan(plan, options.model_copy(update={"out": out}))
        say(f"Results are in {out}\n" + f"The report is {out / PAGE}\n" * options.report)
        console().print(result)
    raise typer.Exit(0 if result.ok else 1)


def _default_folder(plan: "Plan") -> Path:
    """The same study always gets the same folder, and another study another."""
    facts = (sorted(trial.key for trial in plan.trials), plan.study.merge, plan.study.rank_by)
    name = re.sub(r"[^\w-]+", "_", plan.datasets[0].dataset.name).strip("_")[:60] or "data"
    return _RESULTS / f"{name}-{hashlib.sha256(repr(facts).encode()).hexdigest()[:6]}"
