"""Bring spectra that were measured on different axes to one."""

from collections.abc import Sequence

import numpy as np

from leafboard_datasets.core.arrays import Floats
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.wording import counted, listed


def common_axis(
    source: str, axes: Sequence[Floats], titles: Sequence[str]
) -> tuple[Floats, list[str]]:
    """The coarsest of some ascending axes, within the range that all cover; and notes.

    A finer one would invent detail, and only for the spectra of some instruments.
    """
    latest = max(range(len(axes)), key=lambda i: axes[i][0])
    earliest = min(range(len(axes)), key=lambda i: axes[i][-1])
    low, high = axes[latest][0], axes[earliest][-1]
    axis = min((axis[(low <= axis) & (axis <= high)] for axis in axes), key=len)
    moved = sum(not np.array_equal(other, axis) for other in axes)
    if not moved:
        return axis, []
    if len(axis) < 3:
        raise DataError(
            f"{source} has no common range of bands: {titles[earliest]} ends at {high:g} and "
            f"{titles[latest]} starts at {low:g}. Keep the files of one kind of instrument."
        )
    narrow = [titles[i] for i in dict.fromkeys((latest, earliest))]
    shrunk = any(np.ptp(other) > 1.05 * np.ptp(axis) for other in axes)
    return axis, [
        f"The axes differ, so resampled {counted(moved, 'file')} linearly to "
        f"{counted(len(axis), 'band')} in the common range, {axis[0]:g} to {axis[-1]:g}."
        + f" That range is set by {listed(narrow)}."
        * shrunk
    ]


def resampled(X: Floats, own: Floats, axis: Floats) -> Floats:
    """Spectra of shape (samples, len(own)), interpolated to shape (samples, len(axis))."""
    if np.array_equal(own, axis):
        return X
    return np.array([np.interp(axis, own, spectrum) for spectrum in X]).reshape(-1, len(axis))
