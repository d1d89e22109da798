"""The verdict in plain words."""

from collections.abc import Iterator

import pandas as pd

from leafboard.console.terminal import seconds, shown
from leafboard.core.metrics import METRIC_NAMES
from leafboard.report.findings import open_leaks
from leafboard.score.intervals import ALPHA
from leafboard.score.standings import Standings
from leafboard_datasets import counted, listed, quoted

_DOMINANT = 0.75


def verdict(standings: Standings, board: pd.DataFrame) -> Iterator[str]:
    """Any leak; whether a model beats guessing; who leads; and who cannot be told from it."""
    if not standings.ranks:
        yield "No candidate could be ranked."
        return
    if leaks := list(open_leaks(standings.truth.facts)):
        yield f"These scores are probably too high, because {', and '.join(leaks)}."
    if not standings.beat_chance:
        yield from _no_better_than_chance(standings, board)
        return
    contest, leaders = len(standings.ranks), _leaders(standings)
    verb = "share the lead" if len(leaders) > 1 else "leads" if contest > 1 else "scores"
    yield f"{listed(leaders)} {verb}: {_best_score(standings, board)}."
    yield from _missed_classes(standings)
    if contest > 1:
        if corrected := shown(standings.metric, board.iloc[0]["corrected"], "%"):
            yield f"Allowing for the luck of being picked from {contest}, expect {corrected}."
        yield from _rivals(standings, board)
    if leaders[0] in standings.beat_chance:
        margin = shown(standings.metric, abs(_margin(standings)), " points")
        side = "above" if standings.sign > 0 else "below"
        yield f"The best score is {margin} {side} {_chance(standings)}."
    else:
        verb = "beat" if len(standings.beat_chance) > 1 else "beats"
        yield f"Only {listed(standings.beat_chance)} clearly {verb} {_chance(standings)}."


def overall_verdict(summary: pd.DataFrame) -> Iterator[str]:
    """The same over several datasets."""
    best = summary.iloc[0]
    if pd.isna(best["mean_rank"]):
        yield "No candidate was ranked on every dataset."
        return
    name, compared = best["candidate"], summary["mean_rank"].count()
    if compared == 1:
        yield f"Only {name} was ranked on every dataset, so there is no comparison."
        return
    tied = summary.loc[summary[f"p_vs_{name}"] > ALPHA, "candidate"].tolist()
    if tied:
        yield f"No candidate is shown to be the best over these {best['datasets']} datasets."
    else:
        yield f"{name} is clearly ahead of every other over these {best['datasets']} datasets."
    leaders = summary.loc[summary["mean_rank"] == best["mean_rank"], "candidate"].tolist()
    yield f"The best mean rank, {best['mean_rank']:.2f}, is that of {listed(leaders)}."
    if compared < len(summary):
        yield f"That is among the {compared} of {len(summary)} that were ranked on every dataset."
    if pd.notna(best["friedman_p"]):
        yield f"Friedman's test that all are alike gives p = {best['friedman_p']:.2g}."
    if best["note"]:
        yield f"There are {best['note']}."
    elif tied:
        yield f"Over these datasets, {listed(tied)} cannot be told from {name}."


def _no_better_than_chance(standings: Standings, board: pd.DataFrame) -> Iterator[str]:
    ahead = standings.sign * _margin(standings) > 1e-9
    yield f"No model{' clearly' * ahead} beats {_chance(standings)}."
    leaders = _leaders(standings)
    yield f"The best score is that of {listed(leaders)}: {_best_score(standings, board)}."
    yield from _missed_classes(standings)
    if pd.isna(standings.against_chance[leaders[0]].p_value):
        yield _too_few(standings, "a model from guessing, or from another")
    elif ahead and standings.truth.groups is not None:
        yield f"With {counted(standings.units, 'group')} tested, that could be luck."
    if standings.metric == "ccr" and standings.majority[1] > _DOMINANT:
        yield "With classes so unequal, try --rank-by balanced_accuracy, which weighs all alike."


def _leaders(standings: Standings) -> list[str]:
    return [name for name, rank in standings.ranks.items() if rank == 1]


def _best_score(standings: Standings, board: pd.DataFrame) -> str:
    metric, best = standings.metric, board.iloc[0]
    value, low, high = (shown(metric, best[metric + end], "%") for end in ("", "_low", "_high"))
    return f"{METRIC_NAMES[metric]} {value}" + f", 95% interval {low} to {high}" * bool(low)


def _margin(standings: Standings) -> float:
    return standings.scores[_leaders(standings)[0]][standings.metric] - standings.chance


def _chance(standings: Standings) -> str:
    score = shown(standings.metric, round(standings.chance, 9) + 0.0, "%")
    if standings.metric != "ccr":
        return f"guessing, which scores {score}"
    commonest = standings.truth.classes[standings.majority[0]]
    return f"the majority-class rate of {score} (always {quoted(commonest)})"


def _missed_classes(standings: Standings) -> Iterator[str]:
    for name in _leaders(standings)[:3]:
        if missed := [quoted(each) for each in standings.ok[name].never_predicted]:
            yield f"But {name} never predicts {listed(missed, 4)}."


def _too_few(standings: Standings, what: str) -> str:
    unit = "sample" if standings.truth.groups is None else "group"
    return f"There are too few {unit}s to tell {what}: {counted(standings.units, unit)} tested."


def _rivals(standings: Standings, board: pd.DataFrame) -> Iterator[str]:
    leader, *others = standings.tied
    if not others:
        yield f"{leader} is clearly ahead of every other."
        return
    yield f"On this data, {listed(others)} cannot be told from {leader}."
    useful = [n for n in standings.beat_chance if not standings.ok[n].never_predicted]
    if useful := [name for name in standings.tied if name in useful]:
        cheapest = board[board["candidate"].isin(useful)].sort_values("fit_s").iloc[0]
        which = " that beats guessing and predicts every class" * (useful != standings.tied)
        cost = seconds(cheapest["fit_s"])
        yield f"The cheapest of these{which} is {cheapest['candidate']}, at {cost} a fit."
