"""Stratified splits that keep every group on one side, for outer and inner use alike.

Throughout, `y` and `groups` have shape (rows,) and any type. Without groups, each row is its own.
"""

import math

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp

from leafboard_classifiers.defaults import VALIDATION_SHARE
from leafboard_datasets import Floats, Ints, Labels, Mask

FEWEST_VALIDATION_ROWS = 20


def group_table(y: Labels, groups: Labels | None) -> tuple[Ints, Ints]:
    """Rows per group and class, shape (groups, classes), and each row's group in that table."""
    label = np.unique(y, return_inverse=True)[1]
    group = np.arange(len(y)) if groups is None else np.unique(groups, return_inverse=True)[1]
    table = np.zeros((group.max() + 1, label.max() + 1), dtype=np.int64)
    np.add.at(table, (group, label), 1)
    return table, group


def stratified_group_split(
    y: Labels, groups: Labels | None, shares: Floats, rng: np.random.Generator
) -> Ints:
    """Deal the groups into parts that each hold about their share of every class.

    Groups go, roughly largest first, to the part where they add least to the squared distance
    from those shares. Unlike scikit-learn's `StratifiedGroupKFold`, this leaves no part empty
    while groups last, takes unequal shares, and varies with the seed when group sizes differ.

    Returns:
        Each row's part, from 0 to `len(shares) - 1`.
    """
    table, group = group_table(y, groups)
    weights = table / table.sum(axis=0)
    order = np.argsort(-weights.max(axis=1) * rng.uniform(0.5, 1, len(table)), kind="stable")
    held = np.zeros((len(shares), table.shape[1]))
    rows = np.zeros(len(shares))
    sizes = table.sum(axis=1)
    part = np.empty(len(table), dtype=np.int64)
    for g in order:
        cost = (2 * held + weights[g]) @ weights[g] / shares
        best = np.lexsort((rows / shares, cost.round(14)))[0]
        part[g] = best
        held[best] += weights[g]
        rows[best] += sizes[g]
    return part[group]


def inner_folds(y: Labels, groups: Labels | None, rng: np.random.Generator, k: int) -> list[Mask]:
    """Up to `k` masks of rows to hold out in turn. No class ever leaves the training side.

    The list is empty where no group can be spared.
    """
    part = stratified_group_split(y, groups, np.ones(k), rng)
    table, part = group_table(y, part)
    group = group_table(y, groups)[1]
    folds = []
    for index, counts in enumerate(table):
        emptied = np.isin(y, np.unique(y)[counts == table.sum(axis=0)])
        folds.append((part == index) & ~np.isin(group, group[emptied]))
    return [fold for fold in folds if fold.any()]


def validation_rows(
    y: Labels, groups: Labels | None, rng: np.random.Generator, share: float = VALIDATION_SHARE
) -> Mask | None:
    """The smallest set of whole groups that holds `share` of the rows and every class.

    At least half of every class stays in training. Among sets of one size, the one nearest to that
    share of each class wins.

    Returns:
        A mask of the rows, or None where no such set exists or it has too few rows to judge by.
    """
    table, group = group_table(y, groups)
    kinds, kind, available = np.unique(table, axis=0, return_inverse=True, return_counts=True)
    wanted = _groups_per_kind(kinds, available, share)
    if wanted is None:
        return None
    chosen = [rng.choice(np.flatnonzero(kind == k), n, replace=False) for k, n in enumerate(wanted)]
    rows = np.isin(group, np.concatenate(chosen))
    return rows if rows.sum() >= FEWEST_VALIDATION_ROWS else None


def subsample(y: Labels, groups: Labels | None, share: float, rng: np.random.Generator) -> Mask:
    """`share` of each class's rows, at least one, taken group by group as a smaller study would.

    For one seed, a smaller share is part of every larger one.
    """
    table, group = group_table(y, groups)
    order = np.argsort(rng.permutation(len(table))[group] + rng.random(len(y)))
    kept = np.zeros(len(y), dtype=bool)
    for label in np.unique(y):
        members = order[y[order] == label]
        kept[members[: max(1, round(share * len(members)))]] = True
    return kept


def _groups_per_kind(kinds: Ints, available: Ints, share: float) -> Ints | None:
    """Solve for how many groups to take of each kind (a distinct row of the group table)."""
    totals = available @ kinds
    if totals.min() < 2:
        return None
    sizes, classes = kinds.sum(axis=1), len(totals)
    targets = np.rint(share * totals)
    # The unknowns are the count of each kind, then each class's shortfall from its share. The
    # shortfalls together weigh less than one row, so they only break ties.
    result = milp(
        c=np.r_[sizes * (targets.sum() + 1), np.ones(classes)],
        integrality=1,
        bounds=Bounds(0, np.r_[available, targets]),
        constraints=[
            LinearConstraint(np.c_[kinds.T, np.zeros((classes, classes))], 1, totals // 2),
            LinearConstraint(np.c_[kinds.T, np.eye(classes)], targets),
            LinearConstraint(
                np.r_[sizes, np.zeros(classes)], math.ceil(share * totals.sum() - 1e-9)
            ),
        ],
        # A limit on nodes, not on seconds, so that the answer never depends on timing.
        options={"node_limit": 100, "mip_rel_gap": 0},
    )
    return None if result.x is None else np.rint(result.x[: len(kinds)]).astype(np.int64)
