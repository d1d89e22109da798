"""Filling the page's template."""

import base64
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple, Self

import jinja2
import pandas as pd

from leafboard.console.terminal import seconds, shown
from leafboard.core.metrics import CLASS_RATES, LOWER_IS_BETTER, METRIC_NAMES
from leafboard.report.figures.canvas import Chart
from leafboard.report.figures.scorecard import Scorecard
from leafboard.report.findings import findings
from leafboard.report.page.latex import latex_table
from leafboard.report.page.methods import methods
from leafboard.report.page.rerun import command, settings_of
from leafboard.report.paths import pathless
from leafboard.report.summary import SAME_FOR_TWO_CLASSES, describe_dataset, describe_protocol
from leafboard.report.verdict import overall_verdict, verdict
from leafboard.score.scored import Scored
from leafboard_datasets import counted

_PIXELS_PER_INCH = 122


class Picture(NamedTuple):
    """A figure as the page holds it. `size` is in CSS pixels."""

    heading: str
    caption: str
    file: str
    png: str
    size: list[int]

    @classmethod
    def of(cls, chart: Chart, path: Path, png: bytes) -> Self:
        """The picture of a chart that is saved at `path`."""
        size = [round(_PIXELS_PER_INCH * inches) for inches in chart.figure.get_size_inches()]
        return cls(chart.heading, chart.caption, path.stem, base64.b64encode(png).decode(), size)


def render(result: Scored, cards: list[Scorecard], pictures: list[list[Picture]]) -> str:
    """The page. `pictures` holds each card's, and last those of all the datasets together."""
    manifest = result.run.manifest
    script = files(__package__).joinpath("page.js").read_text("utf-8")
    planned = sum(len(row["trials"]) for row in manifest["rows"])
    return (
        _environment()
        .get_template("page.html")
        .render(
            cards=cards,
            pictures=pictures,
            summary=result.summary,
            trials=_by_candidate(result.folds),
            classes=_by_candidate(result.per_class),
            manifest=manifest,
            planned=planned,
            missing=planned - len(result.run.records),
            settings=settings_of(manifest),
            command=command(manifest),
            methods=methods(cards, manifest),
            script=script,
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )
    )


def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__, ""),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    words = (counted, seconds, shown, verdict)
    parts = (overall_verdict, findings, describe_dataset, describe_protocol, latex_table)
    environment.globals |= {function.__name__: function for function in (*words, *parts)}
    names = METRIC_NAMES | {"top3": "Top-3"}
    environment.globals |= {"NAMES": names, "LOWER_IS_BETTER": LOWER_IS_BETTER}
    environment.globals |= {"CLASS_RATES": CLASS_RATES, "SAME": SAME_FOR_TWO_CLASSES}
    environment.filters |= {"plain": _plain, "pathless": pathless}
    environment.tests["there"] = pd.notna
    return environment


def _by_candidate(table: pd.DataFrame) -> dict[tuple[str, str], list[Any]]:
    found: dict[tuple[str, str], list[Any]] = {}
    for row in table.to_dict("records"):
        found.setdefault((row["dataset"], row["candidate"]), []).append(row)
    return found


def _plain(value: Any) -> str:
    """A setting as people would write it."""
    if isinstance(value, list):
        return ", ".join(map(_plain, value))
    if isinstance(value, dict):
        return "; ".join(f"{name}: {_plain(item)}" for name, item in value.items())
    return value if isinstance(value, str) else "none" if value is None else json.dumps(value)
