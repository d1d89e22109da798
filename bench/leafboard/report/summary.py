"""What `run` and `inspect` print: a dataset's classes, leaderboard, audit and verdict."""

import textwrap
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from rich.console import RenderableType
from rich.text import Text

from leafboard.audit.precautions import RUNS
from leafboard.console.terminal import percent, seconds, shown, table
from leafboard.core.metrics import METRIC_NAMES, METRICS
from leafboard.report.findings import findings
from leafboard.report.verdict import overall_verdict, verdict
from leafboard.score.standings import Standings
from leafboard_datasets import Dataset, Labels, counted, listed

_SHOWN = {key: "Macro\n" * m.of_class + m.heading for key, m in METRICS.items() if m.heading}
_SHOWN["top3"] = "Top-3"
# With two classes these are all one number, which says nothing of either class.
SAME_FOR_TWO_CLASSES = ("recall", "specificity", "fp_rate")
_MOST_CLASSES, _MOST_COLUMNS, _LONGEST_HEADER = 30, 5, 16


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
    unit = f" by {RUNS if facts['grouped_by'] == RUNS else 'group'}" if facts["groups"] else ""
    split = {
        "given": "the given split" if facts["folds"] == 1 else f"the {facts['folds']} given folds",
        "kfold": f"stratified {facts['folds']}-fold{unit}",
        "holdout": f"a 70/30 hold-out{unit}",
        "fixed-test": f"a fixed test set, after each of {facts['folds']} folds of the rest{unit}",
    }[facts["protocol"]]
    return split if facts["repeats"] == 1 else f"{split}, {facts['repeats']} times"


def leaderboard_view(
    standings: Standings, board: pd.DataFrame, per_class: pd.DataFrame
) -> Iterator[RenderableType]:
    """One dataset's heading, tables, notes, audit and verdict."""
    facts, metric = standings.truth.facts, standings.metric
    yield Text(describe_dataset(facts), style="bold")
    yield Text(
        f"Tested on {describe_protocol(facts)}.\n"
        "Rates are in percent, and a macro rate is the mean over the classes.\n",
        style="dim",
    )
    recalls = class_recalls(standings, per_class)
    own = recalls if len(recalls.columns) == 2 else recalls[[]]
    hidden = [metric, *(SAME_FOR_TWO_CLASSES if len(own.columns) else ())]
    hidden += [] if facts.get("photographs") and board["top3"].notna().any() else ["top3"]
    others = [name for name in _SHOWN if name not in hidden]
    headers = [
        *("#", "Candidate", METRIC_NAMES[metric].replace("Macro ", "Macro\n"), "95% CI"),
        *(f"Recall of\n{_header(name)}" for name in own.columns),
        *(_SHOWN[name] for name in others),
        "Fit",
    ]
    rows = board.to_dict("records")
    marked = standings.tied if len(standings.tied) > 1 else []
    cells = [_cells(row, metric, others, own, row["candidate"] in marked) for row in rows]
    yield table(headers, cells, numeric=headers[2:])
    notes = ["* cannot be told from the best"] if marked else []
    notes += [
        f"{row['candidate']}: tuned, mostly to {row['chosen']}" for row in rows if row["chosen"]
    ]
    if board["tuned"].any() and (plain := board["candidate"][~board["tuned"]].tolist()):
        notes.append(f"Not tuned, unlike the others: {listed(plain)}.")
    if notes := notes + [f"{row['candidate']}: {row['note']}" for row in rows if row["note"]]:
        yield Text("\n".join(notes), style="dim")
    if standings.ranks and not len(own.columns):
        yield from _recall_view(recalls.loc[list(standings.ranks)])
    yield from audit_view(facts)
    yield _section("Verdict", map(Text, verdict(standings, board)))


def class_recalls(standings: Standings, per_class: pd.DataFrame) -> pd.DataFrame:
    """A row for each ok candidate, and a column for each class in its order."""
    recalls = per_class.pivot(index="candidate", columns="class", values="recall")
    return recalls.reindex(columns=standings.truth.classes).astype(float)


def audit_view(facts: dict[str, Any]) -> Iterator[RenderableType]:
    """What the audit found, with open leaks in colour."""
    found = findings(facts)
    yield _section("Audit", (Text(f.text, style="yellow" if f.warning else "") for f in found))


def summary_view(summary: pd.DataFrame) -> Iterator[RenderableType]:
    """The mean ranks over several datasets."""
    metric = summary["metric"].iloc[0]
    headers = ["Candidate", "Mean rank", f"Mean {METRIC_NAMES[metric].replace('Macro', 'macro')}"]
    rows = summary.dropna(subset="mean_rank")[["candidate", "mean_rank", "mean"]].to_numpy()
    yield Text("\nOver all datasets\n", style="bold")
    yield table(headers, [(n, f"{r:.2f}", shown(metric, m)) for n, r, m in rows], headers[1:])
    yield _section("Verdict", map(Text, overall_verdict(summary)))


def _recall_view(recalls: pd.DataFrame) -> Iterator[RenderableType]:
    """Each class's recall for the best candidates; of very many classes, the hardest."""
    best = recalls.head(_MOST_COLUMNS).T
    hardest = best.index.isin(best.mean(axis=1).nsmallest(_MOST_CLASSES).index)
    title = (
        "Recall of each class"
        if hardest.all()
        else f"Recall of the {hardest.sum()} hardest classes"
    )
    yield Text(
        f"\n{title}" + f", for the best {len(best.columns)}" * (len(recalls) > _MOST_COLUMNS)
    )
    headers = [_header(name) for name in best.columns]
    rows = [(name, *map(percent, row)) for name, row in best[hardest].iterrows()]
    yield table(["Class", *headers], rows, numeric=headers)


def _header(name: str) -> str:
    return textwrap.fill(name, _LONGEST_HEADER, max_lines=4, placeholder="...")


def _section(title: str, lines: Iterable[Text]) -> Text:
    return Text("\n").join([Text(), Text(title, style="bold"), *lines])


def _cells(
    row: dict[Any, Any], metric: str, others: list[str], recalls: pd.DataFrame, marked: bool
) -> list[str | Text]:
    if row["status"] != "ok":
        colour = "yellow" if row["status"] == "skipped" else "red"
        return ["", row["candidate"], Text(row["status"], style=colour)]
    rank = "" if pd.isna(row["rank"]) else f"{row['rank']}{'*' if marked else ''}"
    value, *limits = (shown(metric, row[metric + end]) for end in ("", "_low", "_high"))
    interval = Text("..".join(limits) if limits[0] else "", style="dim")
    rates = [percent(recalls[name][row["candidate"]]) for name in recalls]
    rates += [shown(name, row[name]) for name in others]
    lead: list[str | Text] = [rank, row["candidate"], Text(value, style="bold"), interval]
    return [*lead, *rates, seconds(row["fit_s"])]


def dataset_view(
    dataset: Dataset, groups: Labels | None, facts: dict[str, Any]
) -> Iterator[RenderableType]:
    """A dataset's size, axis and split, and a table of its classes."""
    lines = [f"Values from {dataset.X.min():g} to {dataset.X.max():g}"] if dataset.X.size else []
    if dataset.axis is not None:
        lines.append(f"Axis from {facts['axis_min']:g} to {facts['axis_max']:g}")
    if dataset.split is not None:
        lines.append(f"Given split: {', '.join(facts['split'])}")
    lines.append(f"Fingerprint: {dataset.fingerprint}")
    yield Text.assemble((describe_dataset(facts), "bold"), "\n", "\n".join(lines), "\n")
    if dataset.classes:
        headers = ["Class", "Samples", "%", *([] if groups is None else ["Groups"])]
        rows = [[name, n, percent(n / len(dataset.X))] for name, n in dataset.classes.items()]
        if groups is not None:
            rows = [[*r, len(np.unique(groups[dataset.labels == r[0]]))] for r in rows]
        yield table(headers, rows, numeric=headers[1:])
