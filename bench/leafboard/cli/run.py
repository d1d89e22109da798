"""`leafboard run`."""

import ast
import hashlib
import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from leafboard.cli.common import Bands, Classes, Group, Jobs, Label, Split, Timeout, command, option
from leafboard.errors import StudyError

if TYPE_CHECKING:
    from leafboard.plan.trials import Plan

_RESULTS = Path("leafboard-results")
_WORDS = {"true": True, "false": False, "none": None, "null": None}


def run(
    data: Annotated[list[str], typer.Argument(metavar="DATA...", help="Files or built-in names.")],
    label: Label = None,
    group: Group = None,
    split: Split = None,
    bands: Bands = None,
    classes: Classes = None,
    models: Annotated[
        list[str] | None,
        option("A,B", "Names, presets, module:Class or file.py:Class. Default: quick.", "--models"),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        option("MODEL.PARAM=VALUE", 'Change a setting. MODEL may be a family or "all".', "--set"),
    ] = None,
    protocol: Annotated[
        str | None, option("NAME", "given, kfold or holdout. Default: given, else kfold.")
    ] = None,
    folds: Annotated[int | None, option("K", "Folds of kfold. Default: 5.")] = None,
    repeats: Annotated[int | None, option("R", "Repeat the protocol with new seeds.")] = None,
    seed: Annotated[int | None, option("N", "Seeds all splits and models. Default: 0.")] = None,
    rank_by: Annotated[
        str | None, option("METRIC", "Such as f_score, auc, kappa or log_loss. Default: ccr.")
    ] = None,
    jobs: Jobs = None,
    timeout: Timeout = None,
    scheduler: Annotated[
        str | None, option("ADDRESS", "Run the trials on this Dask scheduler's workers.")
    ] = None,
    no_cache: Annotated[
        bool, typer.Option("--no-cache", help="Neither reuse finished trials nor keep them.")
    ] = False,
    no_report: Annotated[bool, typer.Option("--no-report", help="Draw no figures.")] = False,
    out: Annotated[
        Path | None, option("DIR", f"Where results go. Default: a folder in {_RESULTS}.")
    ] = None,
) -> None:
    """Train and test classifiers, and rank them.

    Exits with 1 if a model failed or timed out, and with 2 on bad input.
    """
    with command():
        from leafboard.plan.trials import make_plan
        from leafboard.report.terminal import console, say
        from leafboard.runner import run_plan
        from leafboard.study import Options, Study

        study = Study.of(
            data=data,
            label=label,
            group=group,
            split=split,
            bands=bands,
            classes=classes,
            models=None if models is None else ",".join(models),
            settings=parse_settings(assignments or []),
            protocol=protocol,
            folds=folds,
            repeats=repeats,
            seed=seed,
            rank_by=rank_by,
        )
        options = Options.of(
            jobs=jobs,
            timeout=timeout,
            scheduler=scheduler,
            cache=not no_cache,
            report=not no_report,
        )
        plan = make_plan(study)
        out = out or _default_folder(plan)
        result = run_plan(plan, options.model_copy(update={"out": out}))
        say(f"Results are in {out}\n")
        console().print(result)
    raise typer.Exit(0 if result.ok else 1)


def parse_settings(assignments: list[str]) -> dict[str, dict[str, Any]]:
    """Settings by model, from each MODEL.PARAM=VALUE."""
    settings: dict[str, dict[str, Any]] = {}
    for assignment in assignments:
        match = re.fullmatch(r"\s*([^=]+)\.(\w+)\s*=(.*)", assignment)
        if match is None:
            raise StudyError(
                f'--set "{assignment}" is not MODEL.PARAM=VALUE, as in cnn1.epochs=50.'
            )
        settings.setdefault(match[1], {})[match[2]] = _value(match[3].strip())
    return settings


def _value(text: str) -> Any:
    try:
        return _WORDS[text.lower()] if text.lower() in _WORDS else ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text


def _default_folder(plan: "Plan") -> Path:
    """The same study always gets the same folder, and another study another."""
    digest = hashlib.sha256("".join(sorted(trial.key for trial in plan.trials)).encode())
    name = re.sub(r"[^\w-]+", "_", plan.datasets[0].dataset.name)[:60]
    return _RESULTS / f"{name}-{digest.hexdigest()[:6]}"
