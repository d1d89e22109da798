"""Choose the sampling unit among all that a table offers, by what its data shows."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from leafboard_datasets.columns.units.unit import Unit
from leafboard_datasets.core.arrays import Ints
from leafboard_datasets.core.likeness import Likeness

_LEAST_LIKENESS, _OF_REPLICATES = 0.1, 0.25
# So many groups that holding them out costs little, even if they are only measuring days.
_MANY = 12
_MOST_CROSSED = 8


class Found(NamedTuple):
    """A unit and the reason for it. `doubtful` and `single` are as in `Grouping`."""

    unit: Unit
    reason: str
    doubtful: bool = False
    single: tuple[int, ...] = ()


def sampling_unit(units: Sequence[Unit], likeness: Likeness) -> Found | None:
    """The outermost unit that shares a label and lets each class be tested, else the next best.

    A declared unit counts even where it leaves a class untestable, so that the run is refused.
    """
    alike = cache(lambda unit: likeness.within(unit.codes))
    units = [unit for unit in units if unit.declared or 1 < unit.count < len(unit.y)]
    sure = [u for u in units if u.declared or (u.replicated and _shares_and_tests(u))]
    if any(u.replicated and _shares_and_tests(u) for u in sure):
        sure = [u for u in sure if not (u.worded and len(u.untestable))]
    if not any(unit.shares_label or alike(unit) for unit in sure):
        sure = [*_hidden(units, likeness)] or sure
    if not sure:
        return _last_resort(units)

    # Units may cross, so the search starts from the most alike, and only widens that one.
    def start(unit: Unit) -> tuple[bool, float, bool]:
        return unit.shares_label and alike(unit) > 0, alike(unit), unit.shares_label

    unit = sure[0] if len(sure) == 1 else max(sure, key=start)
    while outer := [u for u in sure if u.count < unit.count and u.holds(unit.codes)]:
        unit = max(outer, key=lambda u: (u.declared, alike(u)))
    unit = next(u for u in sure if u.count == unit.count and u.holds(unit.codes))
    if unit.count == len(unit.y):
        return Found(unit, "nothing joins its samples", doubtful=True)
    if unit.shares_label:
        return Found(unit, "the samples of each share one label", unit.measured)
    if alike(unit):
        return Found(unit, "the samples of each are alike", not unit.declared)
    return Found(unit, "its name says that it is a sampling unit", doubtful=True)


def cut_unit(units: Sequence[Unit], groups: Ints) -> Unit | None:
    """The widest unit that shares a label, and whose rows lie in several of these `groups`."""
    held = Unit("", groups, (), groups)
    wide = [u for u in units if u.replicated and u.count >= 2 * (u.y.max() + 1)]
    cut = [u for u in wide if u.shares_label and not u.repeats_label and not held.holds(u.codes)]
    return min(cut, key=lambda unit: unit.count, default=None)


def _shares_and_tests(unit: Unit) -> bool:
    return unit.shares_label and not unit.repeats_label and not len(unit.untestable)


def _hidden(units: Sequence[Unit], likeness: Likeness) -> Iterator[Unit]:
    """Units among the columns that span the classes, as numbers that start again in each do."""
    spanning = [u for u in units if not u.shares_label and u.replicated and not len(u.untestable)]
    columns = [unit for unit in spanning if unit.column is not None][:_MOST_CROSSED]
    pairs = (a.crossed(b, f"{a.title} with {b.title}") for a, b in combinations(columns, 2))
    found = [pair for pair in pairs if pair.replicated and _shares_and_tests(pair)]
    yield from found
    for unit in () if found else spanning:
        # Two sites may well differ a little in how they show the classes.
        least = _LEAST_LIKENESS if unit.count > 2 else _OF_REPLICATES
        restarts = likeness.within(unit.codes, True) >= least
        if unit.count >= _MANY and not unit.measured:
            if restarts or unit.leading or likeness.within(unit.codes) >= _LEAST_LIKENESS:
                yield unit
        elif restarts:
            classes = Unit("", unit.y, [f"class {y + 1}" for y in range(unit.y.max() + 1)], unit.y)
            yield classes.crossed(unit, f"{unit.title} within each class")


def _last_resort(units: Sequence[Unit]) -> Found | None:
    """A unit that suits most classes, or that only a few rows share."""
    shared = [unit for unit in units if unit.shares_label and not unit.repeats_label]
    for unit in sorted(shared, key=lambda unit: unit.count):
        if not len(unit.untestable):
            return Found(unit, "the samples that repeat it share one label", doubtful=True)
        if unit.count >= 8 and unit.replicated and not unit.measured:
            loose = np.flatnonzero(np.isin(unit.y, unit.untestable))
            names = unit.values().astype(object)
            names[loose] += [f" ({n + 1})" for n in range(len(loose))]
            distinct, codes = np.unique(names, return_inverse=True)
            apart = replace(unit, codes=codes, names=distinct.tolist(), column=None)
            if apart.replicated:
                reason = "the samples of each share one label"
                return Found(apart, reason, single=tuple(unit.untestable))
    return None
