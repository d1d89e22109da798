"""Choosing a few rows, by nothing but their class and position."""

import numpy as np

from leafboard_datasets import Ints, Labels


def spread_over_classes(y: Ints, most: int) -> Ints:
    """Up to `most` evenly spaced positions of each class, class by class.

    >>> spread_over_classes(np.array([1, 0, 0, 0, 0, 0]), 2).tolist()
    [2, 4, 0]
    """
    chosen = []
    for code in np.unique(y):
        rows = np.flatnonzero(y == code)
        count = min(most, len(rows))
        chosen.append(rows[(2 * np.arange(count) + 1) * len(rows) // (2 * count)])
    return np.concatenate(chosen)


def balanced_rows(y: Labels, most: int, rng: np.random.Generator) -> Ints:
    """At most `most` rows, from the classes in turn, so that a rare one is not lost."""
    shuffled = rng.permutation(len(y))
    turn = np.empty(len(y))
    for label in np.unique(y):
        members = shuffled[y[shuffled] == label]
        turn[members] = np.arange(len(members))
    return np.sort(np.argsort(turn, kind="stable")[:most])
