"""How sure a score is, with the group as the unit: intervals, and the winner's optimism."""

import numpy as np
from scipy import special

from leafboard.score.sums import extremes, score_of, values
from leafboard_datasets import Floats

ALPHA = 0.05
RESAMPLES = 2000
_UNSEEN = 0.25


def ccr_interval(hits: Floats, tests: Floats, samples: int) -> tuple[float, float]:
    """Korn and Graubard's 95% interval, from each group's hits and tests, shape (groups,).

    It is Clopper and Pearson's interval on the effective number of samples, which never exceeds
    the number of distinct `samples`. A few errors say little about how errors cluster, so the
    design effect counts one more, as clustered as can be. At 100% that leaves the number of groups.
    """
    if (groups := len(tests)) < 2:
        return np.nan, np.nan
    ccr = hits.sum() / tests.sum()
    hits, sizes = (counts * samples / tests.sum() for counts in (hits, tests))
    between = groups / (groups - 1) * np.sum((hits - ccr * sizes) ** 2)
    design_effect = (between + np.sum(sizes**2) / samples) / (samples * ccr * (1 - ccr) + 1)
    few_groups = (_t_quantile(samples) / _t_quantile(groups)) ** 2
    n = samples / np.maximum(design_effect, 1) * few_groups
    low = special.betaincinv(n * ccr, n * (1 - ccr) + 1, ALPHA / 2) if ccr > 0 else 0
    high = special.betaincinv(n * ccr + 1, n * (1 - ccr), 1 - ALPHA / 2) if ccr < 1 else 1
    return float(low), float(high)


def draw_groups(groups: int, rng: np.random.Generator) -> Floats:
    """How often each bootstrap resample draws each group: (RESAMPLES, groups)."""
    drawn = rng.integers(groups, size=(RESAMPLES, groups)) + groups * np.arange(RESAMPLES)[:, None]
    return np.bincount(drawn.ravel(), minlength=drawn.size).reshape(drawn.shape).astype(float)


def bootstrap_intervals(sums: Floats, draws: Floats, groups: int) -> dict[str, tuple[float, float]]:
    """Each metric's 95% interval. `sums` may merge the `groups` into fewer blocks.

    Two corrections make percentiles hold with few groups. The tails are widened from the normal
    to Student's. And each limit allows for a quarter of an unseen
    group that is wholly wrong or wholly right, so a perfect score keeps its doubt.
    """
    replicates = values(np.tensordot(draws, sums, 1))
    if groups < 2:
        return dict.fromkeys(replicates, (np.nan, np.nan))
    tail = special.ndtr(-np.sqrt(groups / (groups - 1)) * _t_quantile(groups))
    unseen_share = special.betaincinv(_UNSEEN, groups, (np.arange(len(draws)) + 0.5) / len(draws))
    intervals = {}
    for name, ends in values(extremes(sums.shape[-1])).items():
        shifted = replicates[name] + unseen_share * np.nan_to_num(ends[:, None] - replicates[name])
        shifted = shifted[:, ~np.isnan(replicates[name])]
        limits = np.quantile(shifted, [tail, 1 - tail], axis=1) if shifted.size else [np.nan]
        intervals[name] = float(np.min(limits)), float(np.max(limits))
    return intervals


def selection_corrected(sums: Floats, draws: Floats, metric: str, sign: int) -> float:
    """What to expect of a winner, from sums (candidates, groups, 8, classes).

    Bootstrap bias-corrected cross-validation (Tsamardinos et al. 2018): each resample picks its
    own winner, which is then scored on the groups that the resample left out.
    """
    picked, left_out = (
        np.array([score_of(np.tensordot(weights, candidate, 1), metric) for candidate in sums])
        for weights in (draws, (draws == 0).astype(float))
    )
    winners = np.nan_to_num(sign * picked, nan=-np.inf).argmax(axis=0)
    # Few groups are left out, which by itself shifts most metrics. That is not selection.
    whole = score_of(sums.sum(axis=1), metric)
    usable = ~np.isnan(left_out).any(axis=0)
    if not usable.any():
        return np.nan
    shift = left_out[:, usable].mean(axis=1) - whole
    return float(np.mean((left_out - shift[:, None])[winners, np.arange(len(draws))][usable]))


def _t_quantile(units: int) -> float:
    return float(special.stdtrit(units - 1, 1 - ALPHA / 2))
