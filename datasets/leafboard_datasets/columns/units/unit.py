"""One way to divide the rows into units, and how that division lies with the classes."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard_datasets.core.arrays import Ints

SPECIMEN = "plant|leaf|tree|fruit|pot|plot|specimen|sample|subject|patient|individual|animal"
DATE = r"(?:19|20)\d\d[-_.]?\d\d[-_.]?\d\d|\d\d[-_.]\d\d[-_.](?:19|20)\d\d"
_OCCASION = re.compile(rf"(?i){DATE}|(day|date|week|da[it]|[dh]pi)[\W_]*\d+|\d+[\W_]*(da[it]|dpi)")

# Of Cohen's kappa between the labels of two rows of a unit. It forgives a few mistyped rows.
_SHARED_LABEL = 0.8
_NESTED = 0.98


@dataclass(frozen=True, eq=False)
class Unit:
    """A column, or part of one, as a possible group.

    Attributes:
        title: What the notes call it.
        codes: Each row's unit from 0, shape (rows,). A row whose cell is empty is its own.
        names: Each unit's name.
        y: Each row's class from 0.
        column: The table's column, if the unit is all of one.
        declared: Whether its name, or the source, says that it is a group.
        measured: Whether it holds numbers, under a name that is not an id's.
        leading: Whether it is the start of a file's name.
        empty: How many of the units, the last ones, are rows with an empty cell.
    """

    title: str
    codes: Ints
    names: Sequence[str]
    y: Ints
    column: int | None = None
    declared: bool = False
    measured: bool = False
    leading: bool = False
    empty: int = 0

    @property
    def count(self) -> int:
        """How many units there are."""
        return len(self.names)

    @property
    def blank(self) -> NDArray[np.bool_]:
        """Which rows have an empty cell."""
        return self.codes >= self.count - self.empty

    @property
    def worded(self) -> bool:
        """Whether its values are words, such as "young", and not ids."""
        return all(re.fullmatch(r"\D{3,}", name) for name in self.names[: self.count - self.empty])

    @cached_property
    def cells(self) -> pd.DataFrame:
        """The "rows" of each "unit" and class "y" that occur together, the most first."""
        classes = self.y.max() + 1
        cells, rows = np.unique(self.codes * classes + self.y, return_counts=True)
        table = pd.DataFrame({"unit": cells // classes, "y": cells % classes, "rows": rows})
        return table.sort_values("rows", ascending=False, kind="stable")

    @cached_property
    def replicated(self) -> bool:
        """Whether most rows have another of their unit and class."""
        return bool(2 * (self.cells["rows"] == 1).sum() <= len(self.y))

    @cached_property
    def shares_label(self) -> bool:
        """Whether a unit's rows have one class, more surely than luck would give."""
        sizes, rows = np.bincount(self.codes), self.cells["rows"].to_numpy()
        chance = np.sum((np.bincount(self.y) / len(self.y)) ** 2)
        agreement = rows @ (rows - 1) / max(sizes @ (sizes - 1), 1)
        lucky = not self.declared and chance ** (len(self.y) - self.count) > 0.01
        return bool(agreement - chance >= _SHARED_LABEL * (1 - chance)) and not lucky

    @cached_property
    def repeats_label(self) -> bool:
        """Whether it is the label under other names, but for a few rows."""
        largest = self.cells.drop_duplicates("y")["rows"].sum()
        return self.shares_label and bool(largest > 0.8 * len(self.y))

    @cached_property
    def untestable(self) -> Ints:
        """The classes that lie in one unit, so that holding it out leaves none to train on."""
        cells = self.cells.drop_duplicates("unit") if self.shares_label else self.cells
        return np.flatnonzero(np.bincount(cells["y"], minlength=self.y.max() + 1) < 2)

    @cached_property
    def occasions(self) -> bool:
        """Whether its values are days or dates."""
        return all(map(_OCCASION.search, self.names))

    def holds(self, inner: Ints) -> bool:
        """Whether the rows of each `inner` unit lie in one of these, but for a few."""
        cells = Unit("", inner, (), self.codes).cells
        return bool(cells.drop_duplicates("unit")["rows"].sum() >= _NESTED * len(inner))

    def values(self) -> NDArray[np.str_]:
        """Each row's unit, by name."""
        return np.array(self.names, np.str_)[self.codes]

    def crossed(self, other: Unit, title: str) -> Unit:
        """The rows that share both."""
        codes, pairs = pd.factorize(self.codes * other.count + other.codes)
        both = (divmod(pair, other.count) for pair in pairs.tolist())
        names = [joined(self.names[a], other.names[b]) for a, b in both]
        return Unit(title, codes, names, self.y)


def joined(*names: str) -> str:
    """The name of a unit that several columns make. Two different ones never read the same.

    >>> joined("A", "3"), joined("A/3", "x") == joined("A", "3/x")
    ('A / 3', False)
    """
    return " / ".join(name.replace(" /", " //") for name in names)
