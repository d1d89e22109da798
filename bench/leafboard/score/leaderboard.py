"""The leaderboard table."""

import json
from typing import Any

import numpy as np
import pandas as pd

from leafboard.audit.precautions import RUNS
from leafboard.core.metrics import METRICS, mean_of_defined
from leafboard.core.trial import is_tuned
from leafboard.score.metrics import top3_accuracy, vote_accuracy
from leafboard.score.outcome import Outcome
from leafboard.score.standings import Standings

TIMINGS = ("fit_s", "compile_s", "predict_s")

_COLUMNS: dict[str, Any] = {
    "dataset": "str",
    "rank": "Int64",
    **dict.fromkeys(["candidate", "model", "family", "preprocess", "settings", "status"], "str"),
    "augment": int,
    "train_size": float,
    "backbone": "str",
    **{f"{metric}{end}": float for metric in METRICS for end in ("", "_low", "_high")},
    **dict.fromkeys(["top3", "group_ccr", "majority_ccr", "corrected"], float),
    "tied_with_best": "boolean",
    **dict.fromkeys(["difference", "difference_low", "difference_high", "p_value"], float),
    **dict.fromkeys(TIMINGS, float),
    "parameters": "Int64",
    "tuned": bool,
    "chosen": "str",
    "note": "str",
}


def leaderboard(standings: Standings) -> pd.DataFrame:
    """One dataset's candidates, best first. Timings and parameters are means over the trials."""
    rows = [_row(standings, outcome) for outcome in standings.outcomes]
    table = pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS)
    return table.sort_values(["rank", "candidate"], ignore_index=True)


def _row(standings: Standings, outcome: Outcome) -> dict[str, Any]:
    row = {**outcome.row, "status": outcome.status, "settings": json.dumps(outcome.row["settings"])}
    name, notes = outcome.name, outcome.notes
    row |= {"tuned": is_tuned(row) or row["tunes_itself"], "chosen": outcome.chosen}
    if outcome.status == "ok":
        row |= standings.scores[name] | _costs(outcome)
        for metric, (low, high) in standings.intervals(name).items():
            row |= {f"{metric}_low": low, f"{metric}_high": high}
        row |= {"group_ccr": _group_ccr(outcome), "majority_ccr": standings.majority[1]}
        row["top3"] = top3_accuracy(outcome.predictions.true, outcome.predictions.scores)
        if missed := outcome.never_predicted:
            notes.append(f"never predicts {', '.join(missed)}")
        if name in standings.ranks:
            row |= _against_leader(standings, name)
        else:
            notes.append(f"has no {standings.metric} to rank by")
    return {**row, "note": "; ".join(notes)}


def _against_leader(standings: Standings, name: str) -> dict[str, Any]:
    leader = next(iter(standings.ranks))
    row = {"rank": standings.ranks[name], "tied_with_best": name in standings.tied}
    if name == leader:
        return {**row, "corrected": standings.corrected}
    pair = standings.pairs[leader, name]
    limits = {"difference_low": -pair.high, "difference_high": -pair.low, "p_value": pair.p_value}
    gap = standings.scores[name][standings.metric] - standings.scores[leader][standings.metric]
    return {**row, "difference": gap, **limits}


def _costs(outcome: Outcome) -> dict[str, float]:
    means = {
        cost: mean_of_defined(np.array([getattr(r, cost) for r in outcome.records.values()], float))
        for cost in (*TIMINGS, "parameters")
    }
    return {cost: float(m.round() if cost == "parameters" else m) for cost, m in means.items()}


def _group_ccr(outcome: Outcome) -> float:
    """Accuracy for whole groups, by their samples' votes in each repeat."""
    truth, made = outcome.truth, outcome.predictions
    if truth.groups is None or truth.facts["grouped_by"] == RUNS:
        return np.nan
    _, first, group = np.unique(truth.groups, return_index=True, return_inverse=True)
    if (truth.y[first][group] != truth.y).any():
        return np.nan
    repeat = np.array([repeat for repeat, _ in outcome.records])[made.trial]
    voters = repeat * len(first) + group[made.rows]
    return vote_accuracy(made.true, made.predicted, voters, made.classes)
