"""Read the rows of a manifest, and find the files that they name."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import quoted, suggestion


@dataclass(frozen=True)
class Manifest:
    """A table with a file in each row. `column` holds the paths, relative to `folder`."""

    table: Table
    column: int
    folder: Path

    def paths(self) -> list[Path]:
        """The file of each row."""
        paths = self._files(self.column)
        if None in paths:
            raise self.error(paths.index(None), "has no path. Fill it in, or delete the row.")
        return [path for path in paths if path]

    def companions(self, name: str, default: Path | None) -> list[Path | None]:
        """The file of each row in the column with this name; `default` where there is none."""
        found = self.table.named(name)
        paths = self._files(found[0]) if found else [None] * len(self.table.rows)
        return [path or default for path in paths]

    def facts(self) -> pd.DataFrame:
        """Every column, as text."""
        columns = {j: self.table.text(j) for j in range(len(self.table.headers))}
        return pd.DataFrame(columns).set_axis(list(self.table.headers), axis=1)

    def check_distinct(self, entries: list[object]) -> None:
        """Refuse rows that would give the same samples twice."""
        for row in np.flatnonzero(pd.Series(entries).duplicated())[:1].tolist():
            first = self.table.row_name(entries.index(entries[row]))
            raise self.error(row, f"names the same file as {first}. Delete one of them.")

    def stamp(self, table: Table) -> Table:
        """The table of the listed files, under this manifest's name and after its notes."""
        return replace(table, name=self.table.name, notes=(*self.table.notes, *table.notes))

    def error(self, row: int, problem: str) -> DataError:
        """An error that points at a row."""
        return DataError(f"{self.table.source}, {self.table.row_name(row)} {problem}")

    def _files(self, column: int) -> list[Path | None]:
        cells = self.table.text(column).tolist()
        return [self._file(row, cell) if cell else None for row, cell in enumerate(cells)]

    def _file(self, row: int, cell: str) -> Path:
        path = self.folder / Path(cell.replace("\\", "/")).expanduser()
        if not path.is_file():
            beside = [other.name for other in path.parent.glob("*")]
            raise self.error(
                row,
                f"names {quoted(cell)}, and there is no such file.{suggestion(path.name, beside)} "
                "Paths start from the manifest's folder.",
            )
        return path
