"""Join a second table, of labels and other facts, to the samples."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from leafboard_datasets.core.arrays import Ints
from leafboard_datasets.core.bands import band_columns
from leafboard_datasets.core.cells import is_number
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, key, listed, quoted

_FILE = re.compile(r"(?is)(.+?\.(?:csv|tsv|txt|gz|xls[xmb]?|ods|parquet))(?::([^\\/]+))?")
# An id as it is; then a file's name without its folder, without its ending, and without them all.
_SHORTENINGS = ("^", r".*[\\/]", r".*[\\/]|\.\w+$", r".*[\\/]|(\.[a-z]\w*)+$")


class _Match(NamedTuple):
    """A column of the samples, one of the labels, and each sample's row there or -1."""

    own: int
    other: int
    rows: Ints


def label_file(label: object) -> tuple[str, str | None] | None:
    """The file and any column that a label such as "labels.csv:disease" names."""
    found = _FILE.fullmatch(os.fspath(label)) if isinstance(label, str | os.PathLike) else None
    return (found[1], found[2]) if found else None


def with_label_file_moved(label: Any, move: Callable[[str], str]) -> Any:
    """The same label, with the path of any file changed."""
    found = label_file(label)
    return ":".join(filter(None, (move(found[0]), found[1]))) if found else label


def joined(table: Table, labels: Table, column: str | None) -> tuple[Table, str | None]:
    """The table with the other columns of `labels`, and the label's name unless it is "label"."""
    match = _best_match(table, labels)
    added = [j for j, name in enumerate(labels.headers) if j != match.other and name]
    names = [labels.headers[j] for j in added]
    # A row of -1 picks the empty cell at the end.
    cells = [pa.array(np.append(labels.text(j), "")[match.rows].tolist()) for j in added]
    own = [f"own {h}" if key(h) in map(key, names) else h for h in table.headers]
    starts = np.cumsum([0, *map(len, table.blocks)])
    blocks = [
        pa.record_batch([*b.columns, *(c.slice(start, len(b)) for c in cells)], own + names)
        for b, start in zip(table.blocks, starts, strict=False)
    ]
    metadata = table.metadata | {*range(len(own), len(own) + len(names))}
    notes = (*table.notes, *_notes(table, labels, match))
    whole = replace(table, headers=own + names, blocks=blocks, metadata=metadata, notes=notes)
    label = column or (names[0] if len(names) == 1 else None)
    if label is None and not labels.named("label"):
        raise DataError(
            f"{labels.source} has several columns that could be the label: {listed(names)}. "
            f"Choose one as --label {quoted(f'{labels.source}:{names[0] if names else "COL"}')}."
        )
    return replace(whole, unlabelled=None), label


def _best_match(table: Table, labels: Table) -> _Match:
    found = sorted(_matches(table, labels), key=lambda match: -np.sum(match.rows >= 0))
    enough = min(len(table.rows), len(labels.rows)) / 2
    if not found or np.sum(found[0].rows >= 0) < enough:
        raise DataError(
            f"{labels.source} shares no ids with {table.source}. Give both a column of the same "
            "name, or list the files' names, with one row for each in the table of labels."
        )
    best = found[0]
    for rival in found[1:]:
        if np.sum(rival.rows >= 0) == np.sum(best.rows >= 0) and (rival.rows != best.rows).any():
            both = [quoted(labels.title(match.other)) for match in (best, rival)]
            raise DataError(
                f"{labels.source} could be joined on {both[0]} or on {both[1]}, which pair the "
                "rows differently. Remove one of those columns."
            )
    return best


def _matches(table: Table, labels: Table) -> Iterator[_Match]:
    bands = band_columns(table.headers)
    texts = {j: pd.Series(table.text(j)) for j in range(len(table.headers)) if j not in bands}
    distinct = pd.DataFrame({j: labels.text(j) for j in range(len(labels.headers))})
    distinct = distinct.drop_duplicates()
    for other, ids in enumerate(distinct[j] for j in distinct):
        ids = ids[ids != ""]
        for own, text in texts.items() if ids.is_unique else ():
            # Numbers under different names are alike by chance, unless they name files.
            related = key(table.headers[own]) == key(labels.headers[other]) != ""
            if not related and all(map(is_number, text[:20])):
                continue
            for cut in _SHORTENINGS:
                short, wanted = (
                    s.str.lower().str.replace(cut, "", regex=True) for s in (ids, text)
                )
                if short.is_unique and wanted.nunique() == text.nunique():
                    rows = wanted.map(pd.Series(ids.index, short)).fillna(-1)
                    yield _Match(own, other, rows.to_numpy(np.int64))


def _notes(table: Table, labels: Table, match: _Match) -> Iterator[str]:
    yield f"Joined {labels.source} on {labels.column_name(match.other)}."
    if lacking := np.unique(table.text(match.own)[match.rows < 0]).tolist():
        yield f"It has no row for {listed(lacking)}."
    ids = labels.text(match.other)
    if spare := np.setdiff1d(ids, ids[match.rows[match.rows >= 0]]).tolist():
        yield f"No sample has {counted(len(spare), 'id')} of it: {listed(spare)}."
