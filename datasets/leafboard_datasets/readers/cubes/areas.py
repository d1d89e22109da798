"""Join the scattered points of a mask into the areas that they were picked from."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard_datasets.core.arrays import Floats, Ints
from leafboard_datasets.core.likeness import Likeness
from leafboard_datasets.readers.cubes.sampling import Pixels

# A region of up to so many pixels is a speck, or a dab; and one up to so wide is a stroke.
_SPECK, _DAB, _STROKE = 25, 100, 3
_REACH = 1.5
_CLOSE = 4
_LEAST_LIKENESS = 0.1


def areas(samples: Pixels, width: int, side: int) -> Ints | None:
    """Each sample's area from 1, if the mask is mostly small regions like their neighbours.

    Separate objects, such as seeds on a tray, resemble their neighbours no more than the rest.
    """
    places = np.column_stack(np.divmod(samples.pixels, width)) / side
    region = np.unique(samples.regions, return_inverse=True)[1]
    sizes, small = np.bincount(region), _is_small(places, region, side)
    if small[region].mean() < 0.5 and np.mean(sizes * side**2 <= _SPECK) <= 0.5:
        return None
    y = np.unique(samples.classes, return_inverse=True)[1]
    classes = [np.flatnonzero(y == code) for code in range(y.max() + 1)]
    # A few samples stand for a dab, whose nearest samples would otherwise all be its own.
    step = np.where(sizes <= _DAB, -(-sizes // _SPECK), 1)[region]
    stands = pd.Series(region).groupby(region).cumcount().to_numpy() % step == 0
    chosen = [rows[stands[rows]] for rows in classes]
    links = [rows[_links(places[rows], region[rows])] for rows in chosen]
    links = [pairs[small[region[pairs]].any(axis=1)] for pairs in links]
    pairs = np.concatenate([each[:: len(each) // 2000 + 1] for each in links])
    if not len(pairs) or Likeness(samples.X, y).of_pairs(*pairs.T) < _LEAST_LIKENESS:
        return None
    area = _components(int(region.max()) + 1, region[np.concatenate(links)])[region]
    for rows, own in zip(classes, links, strict=True):
        # Points that are far apart may well be from two fields, so the class is not refused.
        if len(own) and not np.ptp(area[rows]) and np.median(_lengths(places, own)) > _CLOSE:
            along = places[rows, np.ptp(places[rows], axis=0).argmax()]
            beyond = np.isin(region, region[rows[along > np.median(along)]])
            area[beyond] = area.max() + 1
    return area + 1


def _is_small(places: Floats, region: Ints, side: int) -> NDArray[np.bool_]:
    """Which regions are dabs or strokes."""
    sizes = np.bincount(region)
    low, high = np.full((sizes.size, 2), np.inf), np.zeros((sizes.size, 2))
    np.minimum.at(low, region, places)
    np.maximum.at(high, region, places)
    widths = side * sizes / (high - low + 1).max(axis=1)
    return np.asarray((sizes * side**2 <= _DAB) | (widths <= _STROKE))


def _links(places: Floats, region: Ints) -> Ints:
    """Pairs (pairs, 2) of samples in different regions that are no farther apart than is usual."""
    from scipy.spatial import KDTree

    if len(np.unique(region)) < 2:
        return np.empty((0, 2), dtype=int)
    nearest = KDTree(places).query(places, min(_SPECK + 8, len(places)))[1]
    pairs = np.column_stack([np.arange(len(places)).repeat(nearest.shape[1]), nearest.ravel()])
    pairs = pairs[region[pairs[:, 0]] != region[pairs[:, 1]]]
    if not len(pairs):
        return np.empty((0, 2), dtype=int)
    lengths, gaps = _lengths(places, pairs), np.full(region.max() + 1, np.inf)
    np.minimum.at(gaps, region[pairs[:, 0]], lengths)
    # Points picked at random lie much closer to some neighbours than to others.
    reach = _REACH * np.quantile(gaps[np.isfinite(gaps)], 0.9)
    return np.unique(np.sort(pairs[lengths <= reach], axis=1), axis=0)


def _lengths(places: Floats, pairs: Ints) -> Floats:
    return np.asarray(np.linalg.norm(places[pairs[:, 0]] - places[pairs[:, 1]], axis=1))


def _components(count: int, pairs: Ints) -> Ints:
    from scipy.sparse import coo_array, csgraph

    graph = coo_array((np.ones(len(pairs)), tuple(pairs.T)), shape=(count, count))
    return np.asarray(csgraph.connected_components(graph, directed=False)[1], np.intp)
