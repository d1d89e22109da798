"""Bring new values to a model's own bands and unit, or refuse them."""

from typing import NamedTuple

import numpy as np

from leafboard.modelfile.domain import Domain
from leafboard.modelfile.trained import Inputs
from leafboard_classifiers import segments
from leafboard_datasets import (
    DataError,
    Floats,
    Ints,
    Mask,
    counted,
    fill_rows,
    is_numbered,
    listed,
    resampled,
)

# No instrument measures this. It marks a missing value, and would overflow a network.
_NO_DATA = 1e30
_SCALES = (100, 0.01, 10_000, 0.0001)
_HARDLY_ANY, _MANY = 0.02, 0.2
_NOTABLE_RATIO = 5


class Match(NamedTuple):
    """How the data's values become the model's.

    Attributes:
        columns: Which of the data's bands or features are needed, in the model's order.
        own: Their positions. None for features with no axis.
        axis: The model's positions.
        notes: What was assumed or done, a sentence each.
        scale: Multiplies the values.
    """

    columns: Ints
    own: Floats | None = None
    axis: Floats | None = None
    notes: tuple[str, ...] = ()
    scale: float = 1

    def apply(self, values: Floats) -> tuple[Floats, Mask, Mask]:
        """The usable rows of values (rows, bands) on the model's axis, and two masks.

        Those are the cells (usable rows, columns) that were empty and have been filled, and the
        rows with too many to be usable.
        """
        X = values.take(self.columns, axis=1)
        filled, sparse = np.zeros(X.shape, dtype=bool), np.zeros(len(X), dtype=bool)
        if not -_NO_DATA < X.min(initial=0) <= X.max(initial=0) < _NO_DATA:
            X[np.abs(X) >= _NO_DATA] = np.nan
            filled, sparse = np.isnan(X), fill_rows(X, self.own)
            X, filled = X[~sparse], filled[~sparse]
        if self.scale != 1:
            X *= self.scale
        if self.own is not None and self.axis is not None:
            X = resampled(X, self.own, self.axis)
        return X, filled, sparse


def band_matches(source: str, axis: Floats, inputs: Inputs) -> list[Match]:
    """The ways to read bands at these ascending positions. Unnamed bands may have two."""
    if inputs.axis is None or inputs.source_axis is None:
        raise DataError(f"{source} holds spectra, and this model was not trained on any.")
    known = np.sort(inputs.source_axis)
    if not (is_numbered(axis) or is_numbered(known)) or (axis[[0, -1]] == known[[0, -1]]).all():
        return [_resampling(source, axis, inputs.axis)]
    if len(axis) != len(known):
        raise DataError(
            f"{source} has {described(axis)}, and the model was trained on {described(known)}. "
            "Bands that are only numbered cannot be resampled. Give both their wavelengths, or "
            "choose the same bands with --bands FIRST:LAST."
        )
    orders = {"in ascending order": known}
    if not np.array_equal(known, inputs.source_axis):
        orders["in the order of its columns"] = inputs.source_axis
    note = f"Took {described(axis)} to be the training data's {described(known)}"
    return [
        _resampling(source, positions, inputs.axis)._replace(notes=(f"{note}, {order}.",))
        for order, positions in orders.items()
    ]


def _resampling(source: str, positions: Floats, axis: Floats) -> Match:
    """Take only the bands at or around the model's, so that a fault elsewhere does no harm."""
    order = np.argsort(positions, kind="stable")
    own = positions[order]
    _check_cover(source, own, axis)
    below, above = np.searchsorted(own, axis, "right") - 1, np.searchsorted(own, axis, "left")
    needed = np.unique(np.r_[below, above].clip(0, len(own) - 1))
    note = f"Resampled {described(own)} linearly to the model's {described(axis)}."
    notes = () if np.array_equal(own[needed], axis) else (note,)
    return Match(order[needed], own[needed], axis, notes)


def covered(own: Floats, positions: Floats, slack: float) -> Mask:
    """Which positions lie among an axis's bands, or within `slack` of an end or of a gap."""
    found = np.zeros(len(positions), dtype=bool)
    for bands in segments(own):
        found |= (own[bands[0]] - slack <= positions) & (positions <= own[bands[-1]] + slack)
    return found


def _check_cover(source: str, own: Floats, axis: Floats) -> None:
    """Each of the model's bands must lie among the data's, or within half a step of an end."""
    slack = min(float(np.median(np.diff(a))) if len(a) > 1 else 0 for a in (own, axis)) / 2
    if not len(lacking := np.flatnonzero(~covered(own, axis, slack))):
        return
    runs = np.split(lacking, np.flatnonzero(np.diff(lacking) > 1) + 1)
    spans = [" to ".join(f"{end:g}" for end in np.unique(axis[run[[0, -1]]])) for run in runs]
    raise DataError(
        f"{source} has {described(own)}, which do not cover the model's {described(axis)}: it "
        f"lacks {listed(spans, most=4)}. Check the axis's unit, or fit a model on bands that both "
        f"have, with --bands-of {source}."
    )


def described(axis: Floats) -> str:
    """An axis in a few words."""
    if is_numbered(axis):
        return counted(len(axis), "numbered band")
    return f"{counted(len(axis), 'band')} from {axis[0]:g} to {axis[-1]:g}"


def settled(
    source: str, matches: list[Match], glimpse: Floats, domain: Domain, scale: float | None
) -> Match:
    """The match that brings the glimpse nearest the training data. Other units are refused."""

    def distances(match: Match, factor: float) -> Floats:
        return np.asarray(domain.distance(match._replace(scale=factor).apply(glimpse)[0]), float)

    usable = [match for match in matches if len(distances(match, 1))]
    if not usable:
        return matches[0]._replace(scale=scale or 1)
    best = min(usable, key=lambda match: float(np.median(distances(match, scale or 1))))
    if scale is not None or np.mean(distances(best, 1) <= 1) > _HARDLY_ANY:
        return best._replace(scale=scale or 1)
    near, factor = max((np.mean(distances(m, f) <= 1), f) for m in usable for f in _SCALES)
    if near >= _MANY:
        raise DataError(
            f"The values of {source} are {_times(1 / factor)} the training data's, as when one is "
            f"in percent and the other in fractions. Convert them with --scale {factor:g}, or take "
            "them as they are with --scale 1."
        )
    ratio = domain.size_ratio(best.apply(glimpse)[0])
    if 1 / _NOTABLE_RATIO < ratio < _NOTABLE_RATIO:
        return best
    note = f"The values are about {_times(ratio)} the training data's. --scale converts units."
    return best._replace(notes=(*best.notes, note))


def _times(ratio: float) -> str:
    factor = f"{float(f'{max(ratio, 1 / ratio):.2g}'):,g}"
    return f"{factor} times {'larger' if ratio > 1 else 'smaller'} than"
