"""What a run prints: each dataset's leaderboard, audit and verdict."""

from collections.abc import Iterable, Iterator
from typing import Any

import pandas as pd
from rich.console import RenderableType
from rich.text import Text

from leafboard.report.findings import findings
from leafboard.report.terminal import seconds, table
from leafboard.report.verdict import METRIC_NAMES, overall_verdict, shown, verdict
from leafboard.score.standings import Standings
from leafboard_datasets.names import counted

_SHOWN = {
    "ccr": "CCR",
    "recall": "Recall",
    "specificity": "Spec.",
    "fp_rate": "FP",
    "f_score": "F",
    "auc": "AUC",
    "top3": "Top-3",
}


def describe_dataset(facts: dict[str, Any]) -> str:
    """Its size, in one line."""
    column = "band" if facts["axis_min"] is not None else "feature"
    sizes = [
        counted(facts["samples"], "sample" if facts["bands"] else "photograph"),
        *([counted(facts["bands"], column)] if facts["bands"] else []),
        *([counted(len(facts["classes"]), "class", "classes")] if facts["classes"] else []),
        *([counted(facts["groups"], "group")] if facts["groups"] else []),
    ]
    return f"{facts['name']}: {', '.join(sizes)}"


def describe_protocol(facts: dict[str, Any]) -> str:
    """How it was split, in a few words."""
    unit = " by group" if facts["groups"] else ""
    split = {
        "given": "the given split" if facts["folds"] == 1 else f"the {facts['folds']} given folds",
        "kfold": f"stratified {facts['folds']}-fold{unit}",
        "holdout": f"a 70/30 hold-out{unit}",
        "fixed-test": f"a fixed test set, after each of {facts['folds']} folds of the rest{unit}",
    }[facts["protocol"]]
    return split if facts["repeats"] == 1 else f"{split}, {facts['repeats']} times"


def leaderboard_view(standings: Standings, board: pd.DataFrame) -> Iterator[RenderableType]:
    """One dataset's heading, table, notes, audit and verdict."""
    facts, metric = standings.truth.facts, standings.metric
    yield Text(describe_dataset(facts), style="bold")
    yield Text(f"Tested on {describe_protocol(facts)}. Rates are in percent.\n", style="dim")
    top3 = facts.get("photographs") and board["top3"].notna().any()
    others = [name for name in _SHOWN if name != metric and (top3 or name != "top3")]
    headers = [
        "#",
        "Candidate",
        METRIC_NAMES[metric],
        "95% CI",
        *(_SHOWN[n] for n in others),
        "Fit",
    ]
    rows = board.to_dict("records")
    marked = standings.tied if len(standings.tied) > 1 else []
    cells = [_cells(row, metric, others, row["candidate"] in marked) for row in rows]
    yield table(headers, cells, numeric=headers[2:])
    notes = ["* cannot be told from the best"] if marked else []
    if notes := notes + [f"{row['candidate']}: {row['note']}" for row in rows if row["note"]]:
        yield Text("\n".join(notes), style="dim")
    yield from audit_view(facts)
    yield _section("Verdict", map(Text, verdict(standings, board)))


def audit_view(facts: dict[str, Any]) -> Iterator[RenderableType]:
    """What the audit found, with open leaks in colour."""
    found = findings(facts)
    yield _section("Audit", (Text(f.text, style="yellow" if f.warning else "") for f in found))


def summary_view(summary: pd.DataFrame) -> Iterator[RenderableType]:
    """The mean ranks over several datasets."""
    metric = summary["metric"].iloc[0]
    headers = ["Candidate", "Mean rank", f"Mean {METRIC_NAMES[metric]}"]
    rows = summary.dropna(subset="mean_rank")[["candidate", "mean_rank", "mean"]].to_numpy()
    yield Text("\nOver all datasets\n", style="bold")
    yield table(headers, [(n, f"{r:.2f}", shown(metric, m)) for n, r, m in rows], headers[1:])
    yield _section("Verdict", map(Text, overall_verdict(summary)))


def _section(title: str, lines: Iterable[Text]) -> Text:
    return Text("\n").join([Text(), Text(title, style="bold"), *lines])


def _cells(row: dict[Any, Any], metric: str, others: list[str], marked: bool) -> list[str | Text]:
    if row["status"] != "ok":
        colour = "yellow" if row["status"] == "skipped" else "red"
        return ["", row["candidate"], Text(row["status"], style=colour)]
    rank = "" if pd.isna(row["rank"]) else f"{row['rank']}{'*' if marked else ''}"
    value, *limits = (shown(metric, row[metric + end]) for end in ("", "_low", "_high"))
    interval = Text("..".join(limits) if limits[0] else "", style="dim")
    rates = [shown(name, row[name]) for name in others]
    lead: list[str | Text] = [rank, row["candidate"], Text(value, style="bold"), interval]
    return [*lead, *rates, seconds(row["fit_s"])]
