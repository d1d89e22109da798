"""Candidates over several datasets: mean ranks, Friedman's test and Wilcoxon's (Demšar 2006)."""

import math
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import stats

from leafboard.score.intervals import ALPHA
from leafboard.score.standings import Standings
from leafboard_datasets import Floats


def summary(datasets: Sequence[Standings]) -> pd.DataFrame:
    """One row for each candidate. Only those ranked on every dataset are compared."""
    metric, sign = datasets[0].metric, datasets[0].sign
    names = [outcome.name for outcome in datasets[0].outcomes]
    scores = pd.DataFrame(
        [{name: found.scores[name][metric] for name in found.ranks} for found in datasets],
        columns=names,
        dtype=float,
    )
    complete = scores.dropna(axis="columns").round(12)
    table = pd.DataFrame({"datasets": scores.count(), "metric": metric}, index=names)
    table["mean"] = complete.mean()
    table["mean_rank"] = (-sign * complete).rank(axis="columns").mean()
    table["friedman_p"] = pd.Series(_friedman(complete.to_numpy()), index=complete.columns)
    table = table.join(_wilcoxon(complete).add_prefix("p_vs_"))
    table["note"] = "not ranked on every dataset"
    table.loc[complete.columns, "note"] = _too_few(*complete.shape)
    table = table.rename_axis("candidate").reset_index()
    return table.sort_values(["mean_rank", "candidate"], ignore_index=True)


def _friedman(scores: Floats) -> float:
    if scores.shape[1] < 3 or not np.ptp(scores, axis=1).any():
        return np.nan
    return float(stats.friedmanchisquare(*scores.T).pvalue)


def _wilcoxon(scores: pd.DataFrame) -> pd.DataFrame:
    """The signed-rank test of each pair, with Holm's correction over all pairs."""
    pairs = list(combinations(scores.columns, 2))
    gaps = [(scores[a] - scores[b]).round(12).to_numpy() for a, b in pairs]
    p = np.array([stats.wilcoxon(gap).pvalue if gap.any() else 1.0 for gap in gaps])
    order = np.argsort(p)
    p[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    table = pd.DataFrame(np.nan, index=scores.columns, columns=scores.columns)
    for (a, b), value in zip(pairs, p, strict=True):
        table.loc[a, b] = table.loc[b, a] = value
    return table


def _too_few(datasets: int, candidates: int) -> str:
    """Say which tests could not reject even if every dataset gave the same order."""
    if candidates < 2:
        return ""
    needed = math.ceil(math.log2(2 * math.comb(candidates, 2) / ALPHA))
    if datasets >= needed:
        return ""
    friedman_can = (
        candidates > 2 and stats.chi2.sf(datasets * (candidates - 1), candidates - 1) <= ALPHA
    )
    tests = "any pairwise test" if friedman_can else "any test"
    return f"too few datasets for {tests} to reject: pairs of {candidates} candidates need {needed}"
