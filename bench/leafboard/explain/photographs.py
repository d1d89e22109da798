"""For photographs: Grad-CAM on a few of each class, and a t-SNE of the pooled features."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard.explain.sampling import spread_over_classes
from leafboard_classifiers.arrays import Floats, Ints

_MOST_SHOWN, _MOST_OF_A_CLASS, _MOST_EMBEDDED, _FEWEST_EMBEDDED = 36, 3, 1000, 5
_THUMBNAIL_SIDE = 160


def shown_rows(y: Ints) -> Ints:
    """Which test photographs get a Grad-CAM. No model's answer has a say in it."""
    each = np.clip(_MOST_SHOWN // len(np.unique(y)), 1, _MOST_OF_A_CLASS)
    return spread_over_classes(y, each)[:_MOST_SHOWN]


def thumbnails(photos: Any) -> NDArray[np.uint8]:
    """Small squares, stretched as a backbone sees them: shape (photos, side, side, 3)."""
    return np.stack([np.asarray(replace(photo, side=_THUMBNAIL_SIDE)) for photo in photos])


def embedded_rows(y: Ints) -> Ints:
    """Which test photographs the t-SNE shows: none where there are too few."""
    rows = spread_over_classes(y, max(1, _MOST_EMBEDDED // len(np.unique(y))))
    return rows if len(rows) >= _FEWEST_EMBEDDED else rows[:0]


def t_sne(features: Floats, seed: int) -> Floats:
    """Features (rows, channels) on a plane, shape (rows, 2)."""
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(features) - 1) / 3)
    plane: Floats = TSNE(perplexity=perplexity, random_state=seed).fit_transform(features)
    return plane
