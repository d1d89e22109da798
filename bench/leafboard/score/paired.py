"""Paired tests between candidates, corrected over all the pairs at once."""

from typing import NamedTuple

import numpy as np
from scipy import special

from leafboard.score.intervals import ALPHA
from leafboard.score.sums import score_of, tests_in
from leafboard_datasets import Floats, Ints

_FLIPS = 4000
_PAIRS_AT_ONCE = 500
_NUDGE = 1e-6


class Differences(NamedTuple):
    """For each pair, first less second. The limits are NaN where there are too few groups."""

    estimate: Floats
    low: Floats
    high: Floats
    p_value: Floats


def contributions(sums: Floats, metric: str) -> Floats:
    """Each group's part of a metric, from sums (groups, 8, classes). The parts add up to it.

    For CCR a group's part is its hits over all tests. For the others it is the same to first order.
    """
    total, tests = sums.sum(axis=0), tests_in(sums)
    influence = (
        score_of(total + _NUDGE * sums, metric) - score_of(total - _NUDGE * sums, metric)
    ) / 2
    parts: Floats = (influence - influence.mean()) / _NUDGE + score_of(
        total, metric
    ) * tests / tests.sum()
    return parts


def compare_pairs(
    parts: Floats, pairs: Ints, tests: Floats, samples: int, rng: np.random.Generator
) -> Differences:
    """Test `pairs` (pairs, 2) of rows of `parts` (candidates, groups), by a max-T permutation.

    If two candidates are equally good, each group's difference is as likely to have either sign.
    Every pair is judged against the largest statistic of any pair under random signs, so the
    chance of any false difference is ALPHA, whichever pairs are looked at afterwards. An interval
    holds the differences that the same test would not reject.
    """
    differences = parts[pairs[:, 0]] - parts[pairs[:, 1]]
    estimate = differences.sum(axis=1).round(12)
    # One more sample's worth of disagreement keeps identical predictions from seeming certain.
    squares = np.sum(differences**2, axis=1) + 1 / samples**2
    statistic = np.abs(estimate) / np.sqrt(squares)
    largest = _largest_under_flips(parts, pairs, squares, rng)
    as_large = len(largest) - np.searchsorted(largest, statistic * (1 - 1e-7))
    p_value = np.maximum((1 + as_large) / (1 + len(largest)), 2 * special.ndtr(-statistic))

    last_accepted = largest[len(largest) - int(ALPHA * (1 + len(largest)))]
    critical = max(last_accepted * (1 + 1e-7), special.ndtri(1 - ALPHA / 2)) ** 2
    share = tests / tests.sum()
    a = 1 - critical * share @ share
    if a <= 0 or 2 ** (1 - len(share)) > ALPHA:
        return Differences(estimate, *np.full((3, len(pairs)), np.nan))
    b, c = estimate - critical * differences @ share, estimate**2 - critical * squares
    half_width = np.sqrt(np.maximum(b**2 - a * c, 0))
    return Differences(estimate, (b - half_width) / a, (b + half_width) / a, p_value)


def _largest_under_flips(
    parts: Floats, pairs: Ints, squares: Floats, rng: np.random.Generator
) -> Floats:
    flipped = parts @ (2.0 * rng.integers(2, size=(parts.shape[1], _FLIPS), dtype=np.int8) - 1)
    largest = np.zeros(_FLIPS)
    for start in range(0, len(pairs), _PAIRS_AT_ONCE):
        some = slice(start, start + _PAIRS_AT_ONCE)
        gaps = np.abs(flipped[pairs[some, 0]] - flipped[pairs[some, 1]])
        largest = np.maximum(largest, (gaps / np.sqrt(squares[some, None])).max(axis=0))
    return np.sort(largest)
