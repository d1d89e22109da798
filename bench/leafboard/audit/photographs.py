"""Photographs that show the same picture: saved again, flipped, turned or shifted.

Thumbnails propose a few partners for each photograph, and larger pictures decide. What counts is
fine detail, since different leaves on one background look much alike from afar.
"""

from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from leafboard_classifiers.arrays import Floats, Ints
from leafboard_datasets import Photo

_PARTNERS = 3
_BLOCK = 512
_SIDE = 96
_PROPOSED, _SHIFTED, _SAME = 0.4, 0.4, 0.9
_MOST_LEVELS_APART = 3


class Matches(NamedTuple):
    """The copies among photographs.

    Attributes:
        first_files: For each row, the first whose file has the same bytes.
        same: Pairs (pairs, 2) that are one picture but for format, size, a flip or a quarter turn.
        shifted: Pairs that are perhaps flipped, and also shifted or recoloured.
    """

    first_files: Ints
    same: Ints
    shifted: Ints


def match_photos(photos: NDArray[Any]) -> Matches:
    """The copies among `Photo`s."""
    _, first, file = np.unique([p.digest for p in photos], return_index=True, return_inverse=True)
    same, shifted, distinct = [], [], np.sort(first)

    @lru_cache(64)
    def larger(row: int) -> Floats:
        photo: Photo = photos[row]
        return np.asarray(replace(photo, side=_SIDE), np.float32)

    for a, b in distinct[_partners(photos[distinct])].tolist():
        likeness = _likeness(photos[a].thumbnail(), _orientations(photos[b].thumbnail()))
        if likeness.max() < _PROPOSED:
            continue
        one, other = larger(a), _orientations(larger(b))[likeness.argmax()]
        detail = _likeness(one.mean(axis=2), other.mean(axis=2)[None])[0]
        if detail > _SAME and np.abs(one - other).mean() < _MOST_LEVELS_APART:
            same.append((a, b))
        elif detail > _SHIFTED:
            shifted.append((a, b))
    return Matches(first[file], *(np.array(p, dtype=int).reshape(-1, 2) for p in (same, shifted)))


def _partners(photos: NDArray[np.object_]) -> Ints:
    """Each photograph with those nearest to it in amplitudes, which no flip or shift changes."""
    if len(photos) < 2:
        return np.empty((0, 2), dtype=int)
    points = np.array([_amplitudes(photo.thumbnail()) for photo in photos])
    points = (points - points.mean(axis=0)) / (points.std(axis=0) + 1e-6)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-6
    count, nearest = min(_PARTNERS + 1, len(points)), []
    for start in range(0, len(points), _BLOCK):
        similarity = points[start : start + _BLOCK] @ points.T
        nearest.append(np.argpartition(similarity, -count, axis=1)[:, -count:].copy())
    pairs = np.c_[np.repeat(np.arange(len(points)), count), np.concatenate(nearest).ravel()]
    return np.unique(np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1), axis=0)


def _amplitudes(picture: NDArray[Any]) -> Floats:
    half = len(picture) // 2
    both = np.array([picture, picture[::-1]], np.float32)
    spectrum = np.abs(fft.rfft2(both))[:, :half, :half].sum(axis=0)
    amplitudes: Floats = np.log1p((spectrum + spectrum.T)[np.triu_indices(half)])
    amplitudes -= amplitudes.mean()
    return amplitudes


def _orientations(picture: NDArray[Any]) -> NDArray[Any]:
    return np.array([np.rot90(side, k) for side in (picture, picture[::-1]) for k in range(4)])


def _likeness(picture: NDArray[Any], others: NDArray[Any]) -> Floats:
    """The correlation of a picture's detail with that of each other one, at its best shift."""
    pictures = np.concatenate([picture[None], others], dtype=np.float32)
    slopes = np.array([np.roll(pictures, 1, axis) - pictures for axis in (1, 2)])
    slopes[0, :, 0] = slopes[1, :, :, 0] = 0
    # Without this, an outline or a frame would outweigh all that lies within it.
    detail = np.tanh(slopes / 8)
    spectra = fft.rfft2(detail)
    products = fft.irfft2((spectra[:, :1] * spectra[:, 1:].conj()).sum(axis=0))
    norms = np.sqrt((detail**2).sum(axis=(0, 2, 3)))
    likeness: Floats = products.max(axis=(1, 2)) / (norms[0] * norms[1:] + 1e-6)
    return likeness
