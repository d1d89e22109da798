"""Predict for every row of a table, whether or not it has a label or all its values."""

from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from leafboard.saved.conversion import Conversion
from leafboard.saved.matching import Match, band_matches, is_numbered
from leafboard.saved.tally import OWN_COLUMNS, Tally, score_columns
from leafboard.saved.trained import Trained
from leafboard.saved.units import settled
from leafboard_datasets import DataError
from leafboard_datasets.bands import families
from leafboard_datasets.features import Features, choose_features, find_column
from leafboard_datasets.gaps import check_readable
from leafboard_datasets.names import counted, listed, quoted, suggestion
from leafboard_datasets.resampling import Floats
from leafboard_datasets.table import Table

_GLIMPSE = 500


def predict_rows(
    trained: Trained, table: Table, bands: str | None, scale: float | None
) -> tuple[pd.DataFrame, list[str]]:
    """The answers beside each row's place and its columns that are not features; and notes."""
    if table.photos is not None:
        raise DataError(f"{table.source} holds photographs, and this model was not trained on any.")
    read = _named if trained.inputs.axis is None else _bands
    features, values, matches = read(trained, table, bands or table.bands)
    _check_needed_cells(table, features, values, matches)
    glimpse = values[:: len(values) // _GLIMPSE + 1]
    match = settled(table.source, matches, glimpse, trained.region, scale)
    tally, conversion = Tally(trained, len(values)), Conversion(trained, match)
    conversion.check(table.source, glimpse)
    tally.add_values(np.arange(len(values)), values, conversion)
    return tally.table(row_facts(trained, table, features.columns)), [*table.notes, *match.notes]


def row_facts(trained: Trained, table: Table, used: Collection[int]) -> dict[str, Any]:
    """Where each row came from, and its other cells, under names that are not the answers'."""
    rows = range(len(table.rows))
    facts: dict[str, Any] = {
        "sample": np.array(rows) if table.positions is None else table.positions,
        "source": [table.row_name(row) for row in rows],
    }
    bands = {j for family in families(table.headers) if len(family) >= 10 for j in family}
    answers = {*OWN_COLUMNS, *score_columns(trained)}
    for j in sorted(set(range(len(table.headers))) - {*used, *bands}):
        name = table.title(j)
        while name in facts or name in answers:
            name = f"input_{name}"
        facts[name] = table.text(j)
    return facts


def _bands(
    trained: Trained, table: Table, bands: str | None
) -> tuple[Features, Floats, list[Match]]:
    taken = [j for name in trained.about["roles"].values() for j in table.named(name)]
    features = choose_features(table, bands, taken)
    if features.axis is None:
        raise DataError(
            f"The model takes spectra, and {table.source} has {features.describe(table)}. Head "
            "each band's column with its position, or name them with --bands FIRST:LAST."
        )
    values = _values(table, features)
    # A band that no row has is a gap in the axis, not a cell to fill.
    measured = ~np.isnan(values).all(axis=0)
    if not measured.any():
        raise DataError(f"{table.source} has no values in its bands. Export it again.")
    return (
        features,
        values,
        [
            match._replace(columns=np.flatnonzero(measured)[match.columns])
            for match in band_matches(table.source, features.axis[measured], trained.inputs)
        ],
    )


def _named(
    trained: Trained, table: Table, bands: str | None
) -> tuple[Features, Floats, list[Match]]:
    names, notes = trained.inputs.features, tuple[str, ...]()
    missing = [name for name in names if not table.named(name)]
    if not missing:
        features = Features([find_column(table, name, "the model") for name in names])
    elif len(missing) == len(names) and (unnamed := _unnamed(table, bands, len(names))):
        features, notes = unnamed, (f"Took the unnamed columns to be {listed(names)}.",)
    else:
        raise DataError(
            f"{table.source} lacks {counted(len(missing), 'feature')} of the model's: "
            f"{listed([quoted(name) for name in missing])}.{suggestion(missing[0], table.headers)} "
            "Name the columns as in the training data."
        )
    return features, _values(table, features), [Match(np.arange(len(names)), notes=notes)]


def _unnamed(table: Table, bands: str | None, count: int) -> Features | None:
    """An array's columns, if there is one for each feature."""
    if not bands and not all(map(str.isdecimal, table.headers)):
        return None
    features = choose_features(table, bands or f"{table.headers[0]}:{table.headers[-1]}", ())
    numbered = features.axis is not None and is_numbered(features.axis)
    return features if numbered and len(features.columns) == count else None


def _values(table: Table, features: Features) -> Floats:
    return table.numbers(features.columns, np.ones(len(table.rows), dtype=bool))


def _check_needed_cells(
    table: Table, features: Features, values: Floats, matches: list[Match]
) -> None:
    unreadable = np.isinf(values)
    unreadable[:, ~np.isin(range(values.shape[1]), matches[0].columns)] = False
    check_readable(table, features, np.ones(len(values), dtype=bool), unreadable)
