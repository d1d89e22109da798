"""The verdict in plain words."""

from collections.abc import Iterator

import pandas as pd

from leafboard.report.terminal import listed, percent, seconds
from leafboard.score.intervals import ALPHA
from leafboard.score.standings import Standings
from leafboard_datasets.names import counted

METRIC_NAMES = {
    "ccr": "CCR",
    "recall": "Recall",
    "specificity": "Specificity",
    "fp_rate": "FP-rate",
    "precision": "Precision",
    "f_score": "F-score",
    "auc": "AUC",
    "balanced_accuracy": "Balanced accuracy",
    "kappa": "Kappa",
    "mcc": "MCC",
    "log_loss": "Log-loss",
}
NOT_RATES = ("kappa", "mcc", "log_loss")


def shown(metric: str, value: float, unit: str = "") -> str:
    """A rate as a percentage followed by `unit`; any other metric as a plain number."""
    if pd.isna(value):
        return ""
    return f"{value:.3f}" if metric in NOT_RATES else percent(value) + unit


def verdict(standings: Standings, board: pd.DataFrame) -> Iterator[str]:
    """Who leads, who cannot be told from the leader, and whether any of it beats guessing."""
    if not standings.ranks:
        yield "No candidate could be ranked."
        return
    metric, best, contest = standings.metric, board.iloc[0], len(standings.ranks)
    value, low, high = (shown(metric, best[metric + end], "%") for end in ("", "_low", "_high"))
    interval = f", 95% interval {low} to {high}" if low else ""
    leaders = [name for name, rank in standings.ranks.items() if rank == 1]
    verb = "share the lead" if len(leaders) > 1 else "leads" if contest > 1 else "scores"
    yield f"{listed(leaders)} {verb}: {METRIC_NAMES[metric]} {value}{interval}."
    if contest > 1:
        if corrected := shown(metric, best["corrected"], "%"):
            yield f"Allowing for the luck of being picked from {contest}, expect {corrected}."
        yield from _rivals(standings, board)
    code, share = standings.majority
    guessing = (
        f'the majority-class rate of {percent(share)}% (always "{standings.truth.classes[code]}")'
    )
    margin = board["ccr"].max() - share
    if standings.beat_majority:
        yield f"The best CCR is {percent(margin)} points above {guessing}."
    else:
        yield f"No model{' clearly' if margin > 1e-9 else ''} beats {guessing}."


def overall_verdict(summary: pd.DataFrame) -> Iterator[str]:
    """The same over several datasets."""
    best = summary.iloc[0]
    if pd.isna(best["mean_rank"]):
        yield "No candidate was ranked on every dataset."
        return
    if (compared := summary["mean_rank"].count()) == 1 < len(summary):
        yield f"Only {best['candidate']} was ranked on every dataset, so there is no comparison."
        return
    leaders = summary.loc[summary["mean_rank"] == best["mean_rank"], "candidate"].tolist()
    verb = "has" if len(leaders) == 1 else "share"
    yield f"{listed(leaders)} {verb} the best mean rank, {best['mean_rank']:.2f}."
    if compared < len(summary):
        yield f"That is among the {compared} of {len(summary)} that were ranked on every dataset."
    if pd.notna(best["friedman_p"]):
        yield f"Friedman's test that all are alike gives p = {best['friedman_p']:.2g}."
    tied = summary.loc[summary[f"p_vs_{best['candidate']}"] > ALPHA, "candidate"].tolist()
    if best["note"]:
        yield f"There are {best['note']}."
    elif tied:
        yield f"Over these datasets, {listed(tied)} cannot be told from {best['candidate']}."


def _rivals(standings: Standings, board: pd.DataFrame) -> Iterator[str]:
    if standings.too_few_groups:
        unit = "sample" if standings.truth.groups is None else "group"
        tested = counted(standings.units, unit)
        yield f"There are too few {unit}s to tell the models apart: {tested} tested."
    elif len(standings.tied) == 1:
        yield "It is clearly ahead of every other."
    else:
        cheapest = board[board["candidate"].isin(standings.tied)].sort_values("fit_s").iloc[0]
        yield f"On this data, {listed(standings.tied[1:])} cannot be told from {standings.tied[0]}."
        cost = seconds(cheapest["fit_s"])
        yield f"The cheapest of these is {cheapest['candidate']}, at {cost} a fit."
