"""What a run prints: each dataset's leaderboard, with its notes."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from rich.console import RenderableType
from rich.text import Text

from leafboard.report.terminal import counted, percent, seconds, table

_RATES = {
    "recall": "Recall",
    "specificity": "Spec.",
    "fp_rate": "FP",
    "precision": "Prec.",
    "f_score": "F",
    "auc": "AUC",
}


def describe_dataset(facts: dict[str, Any]) -> str:
    """Its size, in one line."""
    sizes = [
        counted(facts["samples"], "sample"),
        counted(facts["bands"], "band" if facts["axis_min"] is not None else "feature"),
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
    }[facts["protocol"]]
    return split if facts["repeats"] == 1 else f"{split}, {facts['repeats']} times"


def leaderboard_view(facts: dict[str, Any], board: pd.DataFrame) -> Iterator[RenderableType]:
    """One dataset's heading, table and notes."""
    yield Text(describe_dataset(facts), style="bold")
    yield Text(f"Tested on {describe_protocol(facts)}. Rates are in percent.\n", style="dim")
    headers = ["#", "Candidate", "CCR", *_RATES.values(), "Fit"]
    rows = board.to_dict("records")
    yield table(headers, map(_cells, rows), numeric=[h for h in headers if h != "Candidate"])
    if notes := [f"{row['candidate']}: {row['note']}" for row in rows if row["note"]]:
        yield Text("\n" + "\n".join(notes), style="dim")


def _cells(row: dict[Any, Any]) -> list[str | Text]:
    if row["status"] != "ok":
        colour = "yellow" if row["status"] == "skipped" else "red"
        return ["", row["candidate"], Text(row["status"], style=colour)]
    ccr = Text(percent(row["ccr"]), style="bold")
    rates = [percent(row[name]) for name in _RATES]
    return [row["rank"], row["candidate"], ccr, *rates, seconds(row["fit_s"])]
