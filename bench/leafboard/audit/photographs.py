"""Photographs that show the same picture: saved again, flipped, turned or shifted.

Thumbnails propose a few partners for each photograph, and larger pictures decide. What counts is
fine detail, since different leaves on one background look much alike from afar.
"""

from dataclasses import replace
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import fft

from leafboard.audit.identical import joined
from leafboard_datasets import Floats, Ints, Photo

_PARTNERS = 3
_BLOCK = 512
_SIDE = 96
_PROPOSED, _SHIFTED, _SAME = 0.4, 0.4, 0.9
_MOST_LEVELS_APART = 3
Verdict = Literal["same", "shifted"] | None


class Matches(NamedTuple):
    """The copies among photographs.

    Attributes:
        identical: For each row, the first whose file has the same bytes.
        first: The first that is the same picture, but for format, size, a flip or a quarter turn.
        shifted: Pairs (pairs, 2) of those first rows that are also shifted or recoloured.
    """

    identical: Ints
    first: Ints
    shifted: Ints


def match_photos(photos: NDArray[Any]) -> Matches:
    """The copies among `Photo`s."""
    _, firsts, file = np.unique([p.digest for p in photos], return_index=True, return_inverse=True)
    first: Ints = firsts[file]
    verdicts: dict[tuple[int, int], Verdict] = {}
    # A photograph's partners may all be its copies, so sets are joined until none is left to join.
    while True:
        leaders = np.unique(first)
        pairs = [(a, b) for a, b in leaders[_partners(photos[leaders])].tolist()]
        verdicts |= {(a, b): _compare(photos[a], photos[b]) for a, b in {*pairs} - {*verdicts}}
        if not (same := [pair for pair in pairs if verdicts[pair] == "same"]):
            shifted = [pair for pair in pairs if verdicts[pair] == "shifted"]
            return Matches(firsts[file], first, np.array(shifted, dtype=int).reshape(-1, 2))
        first = joined(first, np.array(same))


def _compare(a: Photo, b: Photo) -> Verdict:
    likeness = _likeness(a.thumbnail(), _orientations(b.thumbnail()))
    if likeness.max() < _PROPOSED:
        return None
    one, other = (np.asarray(replace(photo, side=_SIDE), np.float32) for photo in (a, b))
    other = _orientations(other)[likeness.argmax()]
    detail = _likeness(one.mean(axis=2), other.mean(axis=2)[None])[0]
    if detail > _SAME and np.abs(one - other).mean() < _MOST_LEVELS_APART:
        return "same"
    return "shifted" if detail > _SHIFTED else None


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
