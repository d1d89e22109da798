"""Choosing rows to show, by nothing but their class and position."""

import numpy as np

from leafboard_classifiers.arrays import Ints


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
