"""Turn a long table, with a row for each sample and band, into one with a row for each sample."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from leafboard_datasets.core.arrays import Floats, Ints
from leafboard_datasets.core.bands import families, is_axis_name, parse_band, unit_in
from leafboard_datasets.core.cells import to_numbers, to_text
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import is_bookkeeping
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, listed, quoted
from leafboard_datasets.readers.in_memory import from_spectra

_FEWEST_UNNAMED = 10
# Days, doses and depths also repeat for every plant, but seldom start this high.
_LOWEST_UNNAMED = 100


class _Coded(NamedTuple):
    """A column as each row's code, and what each code stands for."""

    codes: Ints
    values: pd.Series[str]

    @classmethod
    def of(cls, cells: pa.ChunkedArray) -> _Coded:
        coded = cells.dictionary_encode("encode").combine_chunks()
        return cls(np.asarray(coded.indices, np.int64), coded.dictionary.to_pandas())


def widened(table: Table, how: Reading) -> Table:
    """The table with a row for each sample. One that is not long is returned as it is."""
    forced = how.layout == "long"
    plain = table.bands or table.transposed or table.photos is not None or families(table.headers)
    if not forced and (plain or how.layout or how.bands):
        return table
    roles = {j for name in how.columns.values() for j in table.named(name)}
    if (found := _axis(table, roles, forced)) is None:
        if forced:
            raise DataError(f"{table.source} has no column of band positions for --layout long.")
        return table
    along, band, axis = found
    others = [j for j in range(len(table.headers)) if j != along]
    # Each band has the same samples, so a column that names them has the same cells in each.
    middle = np.argsort(-np.bincount(band), kind="stable")[: len(axis) // 2 + 2]
    rows = [np.flatnonzero(band == each) for each in middle[[0, len(middle) // 2, -1]]]
    cells = {j: [_cells(table, j).take(own) for own in rows] for j in others if j not in roles}
    varying = [j for j in cells if _differ(cells[j])]
    chosen = [j for j in varying if _are_values(table, j, cells[j])]
    chosen = table.named(how.bands.partition(":")[0]) if how.bands else chosen
    if len(chosen) != 1:
        if not (forced or is_axis_name(table.headers[along])):
            return table
        raise DataError(
            f"{table.source} has a row for each band, in {table.column_name(along)}, and "
            f"{counted(len(chosen), 'column')} of values: {listed([*map(table.title, chosen)])}. "
            "Choose one with --layout long --bands NAME:NAME, or pass --layout rows."
        )
    keys = {j: _Coded.of(_cells(table, j)) for j in others if j not in {*varying, *chosen}}
    wide = _pivoted(table, keys, band, axis, chosen[0])
    return replace(wide, unit=unit_in(table.headers[along]))


def _cells(table: Table, column: int) -> pa.ChunkedArray:
    return pa.chunked_array([block.column(column) for block in table.blocks])


def _axis(table: Table, roles: set[int], forced: bool) -> tuple[int, Ints, Floats] | None:
    """The column that holds band positions over and over; each row's band; and the axis."""
    columns = [j for j in range(len(table.headers)) if j not in roles]
    for j in sorted(columns, key=lambda j: not is_axis_name(table.headers[j])):
        named = is_axis_name(table.headers[j]) and table.headers[j].lower() != "x"
        if not named and is_bookkeeping(table.headers[j]) and table.headers[j]:
            continue
        lowest = -np.inf if named or forced else _LOWEST_UNNAMED
        if not _positions(table.blocks[0].column(j)[:20].to_pandas()).min() >= lowest:
            continue
        codes, values = _Coded.of(_cells(table, j))
        counts, fewest = np.bincount(codes), 3 if named or forced else _FEWEST_UNNAMED
        regular = counts.min() >= max(2, 0.8 * counts.max())
        if len(values) < fewest or not (regular or (named and counts.max() > 1)):
            continue
        if (positions := _positions(values)).min() >= lowest:
            axis, places = np.unique(positions, return_inverse=True)
            return j, places[codes], axis
    return None


def _positions(cells: pd.Series[str]) -> Floats:
    """NaN for a cell that names no band."""
    bands = map(parse_band, to_text(cells).tolist())
    return np.array([band.position if band else np.nan for band in bands])


def _differ(bands: list[pa.ChunkedArray]) -> bool:
    """Whether a column's cells differ between bands, by more than missing rows explain."""
    counts = pd.concat([cells.to_pandas().value_counts(dropna=False) for cells in bands], axis=1)
    shared = counts.fillna(0).min(axis=1).sum()
    return bool(shared < 0.9 * min(map(len, bands)))


def _are_values(table: Table, column: int, bands: list[pa.ChunkedArray]) -> bool:
    """Whether a column holds measurements, and not the rows' or the bands' own numbers."""
    numbers = [to_numbers(cells.combine_chunks(), table.decimal) for cells in bands]
    of_the_band = len(numbers[0]) > 1 and all((own == own[0]).all() for own in numbers)
    measured = np.isfinite(np.concatenate(numbers)).mean() > 0.3
    return bool(measured and not of_the_band and not is_bookkeeping(table.headers[column]))


def _pivoted(table: Table, keys: dict[int, _Coded], band: Ints, axis: Floats, column: int) -> Table:
    sample = np.zeros(len(band), np.int64)
    for own in keys.values():
        sample = pd.factorize(sample * len(own.values) + own.codes)[0]
    check_size(table.source, (int(sample.max()) + 1) * len(axis))
    cell = sample * len(axis) + band
    if (counts := np.bincount(cell)).max() > 1:
        # Scans that share every id are told apart by their order, if each has every band.
        if (counts[cell] != pd.Series(counts[cell]).groupby(sample).transform("max")).any():
            row = int(np.argmax(pd.Series(cell).duplicated()))
            raise DataError(
                f"{table.source}, {table.row_name(row)} gives band {axis[band[row]]:g} of its "
                "sample again. Add a column that tells the scans apart."
            )
        turn = pd.Series(cell).groupby(cell).cumcount().to_numpy()
        sample = pd.factorize(sample * counts.max() + turn)[0]
    values = table.numbers([column], np.ones(len(band), bool))[:, 0]
    for row in np.flatnonzero(np.isinf(values))[:1].tolist():
        place = f"{table.source}, {table.row_name(row)}, {table.column_name(column)}"
        raise DataError(f"{place}: {quoted(table.text(column)[row])} is not a finite number.")
    X = np.full((sample.max() + 1, len(axis)), np.nan)
    X[sample, band] = values
    first = np.empty(len(X), np.int64)
    first[sample[::-1]] = np.arange(len(sample))[::-1]
    facts = pd.DataFrame({j: to_text(own.values)[own.codes[first]] for j, own in keys.items()})
    facts.columns = pd.Index([table.headers[j] for j in keys])
    note = (
        f"Read {counted(len(X), 'spectrum', 'spectra')} from a long table, with their values in "
        f"{table.column_name(column)}."
    )
    wide = from_spectra(table.source, facts, X, axis)
    return replace(wide, name=table.name, rows=table.rows[first], notes=(*table.notes, note))
