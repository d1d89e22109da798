"""Read the rows of a manifest, and find the files that they name."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import listed, quoted, suggestion
from leafboard_datasets.readers.in_memory import from_frame
from leafboard_datasets.readers.instruments.formats import KNOWN
from leafboard_datasets.readers.photographs.photo import has_photo_suffix

_MOST_SEARCHED = 500_000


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

    def find(self, cell: str) -> Path:
        """The file at this path; else the only one of this name, ending aside, in any subfolder."""
        path = self.folder / Path(cell.replace("\\", "/")).expanduser()
        if path.is_file() or re.search(r"[\\/]", cell):
            return path
        found = self._by_name.get(cell.lower(), [])
        if len(found) > 1:
            raise DataError(
                f"{self.table.source} names {quoted(cell)}, which could be {found[0]} or "
                f"{found[1]}. Give each file's path from the table's folder."
            )
        return found[0] if found else path

    @cached_property
    def _by_name(self) -> dict[str, list[Path]]:
        found = defaultdict(list)
        below = (p for depth in ("*", "*/*", "*/*/*") for p in self.folder.glob(depth))
        for path in sorted(islice(below, _MOST_SEARCHED)):
            if has_photo_suffix(path) or path.suffix.lower() in KNOWN.split(", "):
                found[path.name.lower()].append(path)
                found[path.stem.lower()].append(path)
        # A photograph's notes may have its name.
        return {n: [*filter(has_photo_suffix, paths)] or paths for n, paths in found.items()}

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
        if not (path := self.find(cell)).is_file():
            beside = [other.name for other in path.parent.glob("*")]
            raise self.error(
                row,
                f"names {quoted(cell)}, and there is no such file.{suggestion(path.name, beside)} "
                "Paths start from the manifest's folder.",
            )
        return path


def with_one_hot_label(table: Table, columns: list[int]) -> Table | None:
    """The table with a label in place of these columns, if each is a class of 0s and 1s."""
    if len(columns) < 2 or table.named("label"):
        return None
    marks = table.numbers(columns, np.ones(len(table.rows), bool))
    if not np.isin(marks, (0, 1)).all():
        return None
    names = np.array([table.headers[j] for j in columns])
    facts = {name: table.text(j) for j, name in enumerate(table.headers) if j not in columns}
    facts["label"] = np.array([" + ".join(names[row > 0]) for row in marks])
    note = f"Took the label from the columns of 0 and 1: {listed(names.tolist())}."
    wider = from_frame(pd.DataFrame(facts), table.source)
    return replace(table, headers=wider.headers, blocks=wider.blocks, notes=(*table.notes, note))
