"""Find the values of a role (label, group or split) in a column or in the caller's array."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from leafboard_datasets.columns.features import find_column
from leafboard_datasets.core.cells import LONGEST_NAME, SPREADSHEET_ERROR, to_text
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Column
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class Role:
    """One value per row, empty where it is missing, and the columns that gave them, if any."""

    table: Table
    kind: str
    values: NDArray[np.str_]
    columns: tuple[int, ...] = ()
    name: str = "as given"

    @property
    def column(self) -> int | None:
        """Its column, if it is just one."""
        return self.columns[0] if len(self.columns) == 1 else None

    @property
    def title(self) -> str:
        """What the notes call it."""
        return self.name if self.column is None else quoted(self.table.title(self.column))

    @property
    def origin(self) -> str:
        """What an error calls it."""
        if self.column is None:
            return self.name if self.columns else f"the given {self.kind}"
        return self.table.column_name(self.column)

    def first_row(self, value: str) -> str:
        """Where the user first finds this value."""
        return self.table.row_name(int(np.argmax(self.values == value)))

    def error(self, value: str, problem: str) -> DataError:
        """An error that points at the first cell with this value."""
        place = f"{self.table.source}, {self.first_row(value)}, {self.origin}"
        return DataError(f"{place}: {quoted(value)} {problem}")


def is_off(choice: Column) -> bool:
    """Whether the user turned the role off."""
    return isinstance(choice, str) and choice.strip().casefold() == "none"


def find_role(table: Table, kind: str, choice: Column) -> Role | None:
    """The role as chosen; by default, the column that has its name and is not empty."""
    if choice is None:
        role = find_role(table, kind, kind) if table.named(kind) else None
        return role if role and (role.values != "").any() else None
    if isinstance(choice, str) or np.isscalar(choice):
        return from_column(table, kind, find_column(table, str(choice), f"--{kind}"))
    return Role(table, kind, _one_per_row(table, kind, choice))


def from_column(table: Table, kind: str, column: int) -> Role:
    """The role that this column would give."""
    return Role(table, kind, table.text(column), (column,))


def check_cells(role: Role) -> None:
    """Refuse what a broken formula or a stray paste leaves behind."""
    for value in np.unique(role.values).tolist():
        if len(value) > LONGEST_NAME:
            limit = f"and the limit for a {role.kind} is {LONGEST_NAME}"
            raise role.error(value, f"has {len(value):,} characters, {limit}. Correct the cell.")
        if SPREADSHEET_ERROR.fullmatch(value) or value.casefold() in ("inf", "-inf", "infinity"):
            raise role.error(value, f"is an error, not a {role.kind}. Correct or empty the cell.")


def _one_per_row(table: Table, kind: str, values: Collection[Any]) -> NDArray[np.str_]:
    # NumPy would turn the NaN in ["a", nan] into the text "nan".
    array = np.asarray(values, dtype=None if hasattr(values, "dtype") else object)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1 or not all(map(pd.api.types.is_scalar, array)):
        raise DataError(
            f"The given {kind} has shape {array.shape}. Pass one plain value for each row."
        )
    if len(array) != len(table.rows):
        raise DataError(
            f"{table.source} has {counted(len(table.rows), 'row')}, but the given {kind} has "
            f"{counted(len(array), 'value')}. Pass one for each row."
        )
    return to_text(pd.Series(array))
