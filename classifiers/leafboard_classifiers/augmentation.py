"""The augmentation of Benmouna et al. 2022: weighted averages of two spectra of one class."""

from collections.abc import Callable

import numpy as np

from leafboard_datasets import Floats, Ints, Labels

# Takes training values and labels, and returns them with blends after them.
Augment = Callable[[Floats, Labels], tuple[Floats, Labels]]


def with_blends(
    X: Floats, y: Labels, per_row: int, rng: np.random.Generator
) -> tuple[Floats, Labels, Ints]:
    """The rows, then `per_row` blends of each with another of its class, at a random weight.

    Returns:
        Values, labels, and the two parents (rows, 2) of every row. An original is its own.
    """
    rows = np.arange(len(y))
    first, second = np.tile(rows, (2, per_row))
    for label in np.unique(y):
        members, at = rows[y == label], y[first] == label
        offset = rng.integers(1, max(len(members), 2), at.sum())
        second[at] = members[(np.searchsorted(members, first[at]) + offset) % len(members)]
    weight = rng.random((len(first), 1))
    blends = weight * X[first] + (1 - weight) * X[second]
    parents = np.column_stack([np.r_[rows, first], np.r_[rows, second]])
    return np.concatenate([X, blends]), y[parents[:, 0]], parents
