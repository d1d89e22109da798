"""Identical samples, and the units that keep them together."""

import hashlib

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from leafboard_datasets import Floats, Ints, Labels


def first_copies(X: Floats) -> Ints:
    """For each row of X (rows, bands), the first row with the same values: often itself."""
    first: dict[bytes, int] = {}
    # Adding zero turns -0.0 into 0.0.
    digests = (hashlib.sha1((row + 0.0).tobytes(), usedforsecurity=False).digest() for row in X)
    return np.array([first.setdefault(digest, index) for index, digest in enumerate(digests)])


def units(copies: Ints, groups: Labels | None) -> Ints:
    """For each row, the first row of its unit: the rows joined by a group or by being identical."""
    if groups is None:
        return copies
    _, first, group = np.unique(groups, return_index=True, return_inverse=True)
    return joined(copies, np.c_[np.arange(len(copies)), first[group]])


def joined(firsts: Ints, pairs: Ints) -> Ints:
    """For each row, the first row that it is linked to: by `firsts`, by `pairs`, or by a chain."""
    rows = np.arange(len(firsts))
    links = (np.r_[rows, pairs[:, 0]], np.r_[firsts, pairs[:, 1]])
    graph = coo_array((np.ones(len(links[0])), links), shape=(len(rows), len(rows)))
    component = connected_components(graph, directed=False)[1]
    leaders: Ints = np.unique(component, return_index=True)[1][component]
    return leaders
