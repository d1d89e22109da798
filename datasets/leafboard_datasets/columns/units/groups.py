"""The groups of a table: those that the user names, else those that its names or its data show."""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.columns.roles import Role, check_cells, find_role, from_column, is_off
from leafboard_datasets.columns.units.candidates import specimen_columns, units_of
from leafboard_datasets.columns.units.search import Found, cut_unit, sampling_unit
from leafboard_datasets.columns.units.unit import Unit, joined
from leafboard_datasets.core.dataset import Grouping
from leafboard_datasets.core.likeness import Likeness
from leafboard_datasets.core.options import Column
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import listed, quoted


class Groups(NamedTuple):
    """The group of each row of a table, if there are any; how that came about; and notes."""

    role: Role | None
    grouping: Grouping
    notes: list[str]


def named_group(table: Table, choice: Column) -> Role | None:
    """The group that the user names: a column, columns joined by commas, values or "none"."""
    if choice is None or is_off(choice):
        return None
    if not (isinstance(choice, str) and "," in choice and not table.named(choice)):
        return find_role(table, "group", choice)
    parts = [role for name in choice.split(",") if (role := find_role(table, "group", name))]
    for part in parts:
        check_cells(part)
    rows = zip(*(part.values.tolist() for part in parts), strict=True)
    values = np.array([joined(*row) if all(row) else "" for row in rows])
    columns = tuple(j for part in parts for j in part.columns)
    return Role(table, "group", values, columns, " with ".join(part.title for part in parts))


def group_by_name(table: Table, label: Role | None, taken: Collection[int]) -> Role | None:
    """The column called group, else the widest that is named after a specimen, else the source's.

    One that only repeats the label does not count, unless it is the source's own.
    """
    called = find_role(table, "group", None)
    specimens = [from_column(table, "group", j) for j in specimen_columns(table)]
    repeated = [role for role in specimens if 1 < _count(role) < (role.values != "").sum()]
    for role in (called, *sorted(repeated, key=_count)):
        if role and role.column not in taken and not (label and _one_to_one(role, label)):
            return role
    return None if table.group is None else from_column(table, "group", table.group)


class Evidence:
    """What the `rows` of a table show of its units. `values` are their spectra or photos."""

    def __init__(
        self, label: Role, taken: Collection[int], rows: NDArray[np.bool_], values: NDArray[Any]
    ) -> None:
        self._table, self._rows = label.table, rows
        names, y = np.unique(label.values[rows], return_inverse=True)
        self._classes: list[str] = names.tolist()
        self._units = list(units_of(self._table, taken, rows, y, self._classes))
        self._likeness = Likeness(values, y)
        self._found = sampling_unit(self._units, self._likeness)

    def groups(self) -> Groups:
        """The groups that the data shows."""
        copies = [u.title for u in self._units if u.repeats_label and u.column is not None]
        if (found := self._found) is None:
            return Groups(None, Grouping(), _not_groups(copies))
        unit = found.unit
        if unit.declared and unit.column is not None:
            role = from_column(self._table, "group", unit.column)
        else:
            columns = () if unit.column is None else (unit.column,)
            role = Role(self._table, "group", self._spread(unit), columns, unit.title)
        single = tuple(self._classes[code] for code in found.single)
        outer = None if single else cut_unit(self._units, unit.codes)
        grouping = Grouping(unit.title, False, found.doubtful, single, *self._outer(outer))
        others = [title for title in copies if title != unit.title]
        return Groups(role, grouping, [*_not_groups(others), *self._reasons(found)])

    def against(self, role: Role | None) -> Grouping:
        """The grouping for groups that were not found here, with any unit that they cut."""
        values = np.arange(self._rows.sum()) if role is None else role.values[self._rows]
        names, codes = np.unique(values, return_inverse=True)
        given = Unit("", codes, [*map(str, names)], self._likeness.y, declared=True)
        outer, found = cut_unit(self._units, codes), self._found
        cuts_found = found and not found.doubtful and not given.holds(found.unit.codes)
        if found and cuts_found and (outer is None or found.unit.shares_label):
            outer = found.unit
        doubtful = not (role is None or given.shares_label or self._likeness.within(codes))
        return Grouping(role.title if role else None, True, doubtful, (), *self._outer(outer))

    def _reasons(self, found: Found) -> list[str]:
        unit, usual = found.unit, self._table.named("group")
        if unit.column in usual:
            return []
        spans = not unit.shares_label and found.doubtful and unit.count < len(unit.y)
        example = "" if unit.column is not None else f", such as {quoted(unit.names[0])}"
        chosen = f"The group is {unit.title}{example}, because {found.reason}."
        passed = [u for u in self._units if u.declared and u.column is not None and u is not unit]
        cutting = [u.title for u in passed if not unit.holds(u.codes)]
        inside = [u.title for u in passed if u.title not in cutting]
        return [
            chosen
            + f" It holds {listed(inside)}." * bool(inside)
            + f" Groups by {listed(cutting)} would cut through it." * bool(cutting)
            + " An id that recurs in several classes is one group; if those are different "
            "specimens, number them apart."
            * spans
            + " Name another with --group, or turn that off with --group none."
        ]

    def _spread(self, unit: Unit) -> NDArray[np.str_]:
        """A value for every row of the table. Rows that were not judged are not kept either."""
        # Rows without an id may be replicates too, so those of a class stay together.
        unknown = np.char.add("no id, ", self._classes)[unit.y]
        values = np.where(unit.blank, unknown, unit.values()) if unit.empty else unit.values()
        every = np.full(len(self._rows), "-", values.dtype)
        every[self._rows] = values
        return every

    def _outer(self, unit: Unit | None) -> tuple[Any, ...]:
        return () if unit is None else (unit.title, self._spread(unit))


def _not_groups(titles: list[str]) -> list[str]:
    return [f"{title} is not the group: it only repeats the label." for title in titles]


def _count(role: Role) -> int:
    return len(np.unique(role.values[role.values != ""]))


def _one_to_one(one: Role, other: Role) -> bool:
    both = (one.values != "") & (other.values != "")
    pairs = set(zip(one.values[both].tolist(), other.values[both].tolist(), strict=True))
    return len(pairs) == len(dict(pairs)) == len({second for _, second in pairs})
