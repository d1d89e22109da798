"""Choose the columns that become features, and find the others by name."""

from collections.abc import Collection
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.bands import Family, families, onward, parse_band, unit_in
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import measurements
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, listed, quoted, suggestion


@dataclass(frozen=True)
class Features:
    """Columns of a table, in the order of their ascending axis if they have one."""

    columns: list[int]
    axis: NDArray[np.float64] | None = None

    def describe(self, table: Table) -> str:
        """What was taken, for the first note."""
        names = [table.title(j) for j in self.columns]
        if self.axis is None:
            return f"{counted(len(names), 'feature')} with no axis ({listed(names)})"
        return f"{counted(len(names), 'band')} from {quoted(names[0])} to {quoted(names[-1])}"

    def unit(self, table: Table) -> str | None:
        """That of the axis, if the table gives it."""
        return None if self.axis is None else table.unit or unit_in(table.headers[self.columns[0]])


def find_column(table: Table, name: str, flag: str) -> int:
    """The one column that a flag names."""
    found = table.named(name)
    if len(found) > 1:
        raise DataError(
            f"{table.source} has {len(found)} columns called {quoted(name)}, so {flag} is "
            "ambiguous. Rename all but one."
        )
    if not found:
        raise DataError(
            f"{table.source} has no column {quoted(name)} for {flag}."
            f"{suggestion(name, table.headers)} Columns that are not bands: {not_bands(table)}."
        )
    return found[0]


def not_bands(table: Table) -> str:
    """The columns that a label, group or split could be, for a message."""
    bands = {j for family in families(table.headers) for j in family}
    return listed([table.title(j) for j in range(len(table.headers)) if j not in bands], most=20)


def choose_features(table: Table, bands: str | None, taken: Collection[int]) -> Features:
    """The range asked for, else the bands, else the named measurements. Never a `taken` column."""
    if table.photos is not None and bands is not None:
        raise DataError(f"--bands is for spectra, and {table.source} holds photographs.")
    if table.photos is not None:
        return Features([])
    if bands is not None:
        features = _in_range(table, bands, taken)
    elif found := families(["" if j in taken else name for j, name in enumerate(table.headers)]):
        _check_one_family(table, found)
        features = _along_axis(table, found[0])
    else:
        features = Features(measurements(table, taken))
    if not features.columns:
        raise DataError(
            f"{table.source} has no bands or other measurements among its columns: "
            f"{not_bands(table)}. Name the first and the last with --bands FIRST:LAST."
        )
    return features


def _in_range(table: Table, bands: str, taken: Collection[int]) -> Features:
    cuts = [(bands[:i], bands[i + 1 :]) for i, mark in enumerate(bands) if mark == ":"]
    if not cuts:
        raise DataError(f"--bands takes two column names as FIRST:LAST, not {quoted(bands)}.")
    ends = next((cut for cut in cuts if all(map(table.named, cut))), cuts[0])
    first, last = sorted(find_column(table, name, "--bands") for name in ends)
    parsed = {j: parse_band(table.headers[j]) for j in range(first, last + 1) if j not in taken}
    positions = {j: band.position for j, band in parsed.items() if band}
    alike = len({band and band.prefix for band in parsed.values()}) == 1
    return _along_axis(table, positions) if positions and alike else Features(list(parsed))


def _check_one_family(table: Table, found: list[Family]) -> None:
    if len(found) > 1 and 2 * len(found[1]) >= len(found[0]):
        one, other = (f"{table.headers[min(f)]}:{table.headers[max(f)]}" for f in found[:2])
        raise DataError(
            f"{table.source} has two sets of columns that could be the bands. "
            f"Choose with --bands {quoted(one)} or --bands {quoted(other)}."
        )


def without_overlap(features: Features) -> tuple[Features, list[str]]:
    """The bands of the lower detector where two overlap, which sorting would interleave."""
    if features.axis is None:
        return features, []
    order = np.argsort(features.columns)
    axis = features.axis[order]
    steps = np.sign(np.diff(axis)) * np.sign(axis[-1] - axis[0])
    kept, back = onward(axis), np.flatnonzero(steps < 0)
    # Columns that are merely out of order step back often, or to where no band has been.
    runs = np.split(axis, back + 1)
    if not 0 < len(back) <= 3 or min(map(len, runs)) < 5 or kept.mean() < 0.7:
        return features, []
    if not all((np.ptp(a) + np.ptp(b) > np.ptp(np.r_[a, b])) for a, b in pairwise(runs)):
        return features, []
    rows = np.sort(order[kept])
    note = (
        f"The axis steps back after {listed([f'{at:g}' for at in axis[back]])}, where two "
        f"detectors overlap. Left out {counted(int(np.sum(~kept)), 'band')} of the higher one."
    )
    return Features([features.columns[i] for i in rows], features.axis[rows]), [note]


def _along_axis(table: Table, family: Family) -> Features:
    columns = sorted(family, key=family.__getitem__)
    axis = np.array([family[j] for j in columns])
    for i in np.flatnonzero(np.diff(axis) == 0)[:1]:
        raise DataError(
            f"{table.source} has the band {quoted(table.headers[columns[i]])} twice, in places "
            f"{columns[i] + 1} and {columns[i + 1] + 1} of the header. Delete one, or choose a "
            "range without it with --bands FIRST:LAST."
        )
    return Features(columns, axis)
