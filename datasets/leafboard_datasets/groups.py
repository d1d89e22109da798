"""Find the sampling unit, whose spectra must stay on one side of every split."""

import re
from collections.abc import Collection

import numpy as np

from leafboard_datasets.errors import DataError
from leafboard_datasets.labels import lookalikes
from leafboard_datasets.names import key, listed, quoted
from leafboard_datasets.roles import Choice, Role, check_cells, find_role, from_column, is_off
from leafboard_datasets.table import Table

_UNIT = re.compile(
    r"(id)?(plant|leaf|tree|fruit|pot|plot|specimen|sample|subject|patient|individual|animal)"
    r"(id|no|nr|num|number|code|name)?"
)


def choose_group(
    table: Table, choice: Choice, label: Role | None, taken: Collection[int]
) -> tuple[Role | None, list[str]]:
    """The group as chosen, else the column called group, else a sampling unit; and notes."""
    if is_off(choice):
        return None, []
    group = find_role(table, "group", choice)
    notes: list[str] = []
    if choice is None:
        group, notes = _by_default(table, group, label, taken)
    if group is not None:
        check_cells(group)
        if pair := lookalikes(group):
            notes.append(f"The groups {quoted(pair[0])} and {quoted(pair[1])} count as two.")
    return group, notes


def _by_default(
    table: Table, named: Role | None, label: Role | None, taken: Collection[int]
) -> tuple[Role | None, list[str]]:
    found = [r for r in (named, *_sampling_units(table)) if r and r.column not in taken]
    copies = [r for r in found if label and _nests(r, label) and _nests(label, r)]
    notes = [f"{r.title} is not the group: it only repeats the label." for r in copies]
    usable = [role for role in found if role not in copies]
    if named in usable:
        return named, notes
    if usable:
        unit = _outermost(table, usable)
    elif table.group is not None:
        # Even where it repeats the label: one cube for each class must be refused, not split.
        unit = from_column(table, "group", table.group)
    else:
        return None, notes
    notes.append(
        f"{unit.title} is a sampling unit, so it is the group; --group none turns that off."
    )
    return unit, notes


def _sampling_units(table: Table) -> list[Role]:
    columns = [j for j, header in enumerate(table.headers) if _UNIT.fullmatch(key(header))]
    units = [from_column(table, "group", j) for j in columns]
    return [unit for unit in units if 1 < _count(unit) < (unit.values != "").sum()]


def _outermost(table: Table, units: list[Role]) -> Role:
    outer = min(units, key=_count)
    if not all(_nests(unit, outer) for unit in units):
        raise DataError(
            f"{table.source} has several columns that could be the sampling unit, and they do not "
            f"nest: {listed([unit.title for unit in units])}. Choose one with --group, or pass "
            "--group none."
        )
    return outer


def _count(role: Role) -> int:
    return len(np.unique(role.values[role.values != ""]))


def _nests(inner: Role, outer: Role) -> bool:
    """Whether each value of `inner` goes with one value of `outer`."""
    both = (inner.values != "") & (outer.values != "")
    pairs = set(zip(inner.values[both].tolist(), outer.values[both].tolist(), strict=True))
    return len(pairs) == len(dict(pairs))
