"""From a Table to a Dataset: give the columns their roles and say what was done."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.columns.features import Features, choose_features, without_overlap
from leafboard_datasets.columns.gaps import left_out, read_values
from leafboard_datasets.columns.identifiers import without_identifiers
from leafboard_datasets.columns.labels import choose_label, lookalikes
from leafboard_datasets.columns.roles import Role, check_cells
from leafboard_datasets.columns.selection import as_names
from leafboard_datasets.columns.splits import choose_split
from leafboard_datasets.columns.units.groups import Evidence, Groups, group_by_name, named_group
from leafboard_datasets.core.arrays import Mask
from leafboard_datasets.core.bands import is_numbered
from leafboard_datasets.core.dataset import Dataset, Grouping, naturally_sorted
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import counted, listed, quoted


class _Rows(NamedTuple):
    X: NDArray[np.float64]
    features: Features
    kept: Mask
    notes: list[str]


def assemble(table: Table, how: Reading, labelled: bool) -> Dataset:
    """The Dataset in a table, with all its classes."""
    labels = choose_label(table, how.label, required=labelled)
    parts, split_notes = choose_split(table, how.split)
    settled = how.group is not None or not how.safeguards or labels is None
    group = named_group(table, how.group)
    if settled and how.group is None:
        group = group_by_name(table, labels, _columns(labels, parts))
    bands, feature_notes = how.bands or table.bands, list[str]()
    features = choose_features(table, bands, _columns(labels, parts, group))
    if not (how.bands or table.keeps_overlap):
        features, feature_notes = without_overlap(features)
    if how.safeguards and features.columns and features.axis is None and not bands:
        features, feature_notes = without_identifiers(table, features, labels)
    rows = _read(table, features, [labels, group, parts])

    groups = Groups(group, Grouping(group.title if group else None, settled), [])
    wanted = None if how.classes is None else as_names(how.classes)
    if labels and (seen := _evidence(labels, parts, features, rows, wanted)):
        groups = groups._replace(grouping=seen.against(group)) if settled else seen.groups()
    elif not settled:
        group = group_by_name(table, labels, _columns(labels, parts))
        groups = Groups(group, Grouping(group.title if group else None), [])
    if (group := groups.role) is not None:
        check_cells(group)
        if (group.values[rows.kept] == "").any():
            rows = _read(table, features, [labels, group, parts])

    roles, kept = {"label": labels, "group": group, "split": parts}, rows.kept
    others = set(range(len(table.headers))) - {*features.columns, *_columns(*roles.values())}
    notes = [*table.notes, *feature_notes, *groups.notes, *_lookalike_groups(group), *split_notes]
    features = rows.features
    places, place_word = _places(table, kept)
    return Dataset(
        name=table.name,
        X=rows.X,
        samples=np.flatnonzero(kept) if table.positions is None else table.positions[kept],
        labels=labels.values[kept] if labels else None,
        groups=group.values[kept] if group else None,
        split=parts.values[kept] if parts else None,
        axis=features.axis,
        notes=(_taken(table, roles, features, others), *notes, *rows.notes, *_lost(labels, kept)),
        features=tuple(map(table.title, features.columns)) if features.axis is None else (),
        photos=None if table.photos is None else table.photos[kept],
        source_axis=None if features.axis is None else features.axis[np.argsort(features.columns)],
        grouping=groups.grouping.of_rows(kept),
        places=places,
        place_word=place_word,
        unit=features.unit(table),
    )


def _columns(*roles: Role | None) -> set[int]:
    return {column for role in roles if role for column in role.columns}


def _read(table: Table, features: Features, roles: list[Role | None]) -> _Rows:
    kept, notes = _complete_rows(table, [role for role in roles if role])
    if table.photos is not None:
        return _Rows(np.empty((kept.sum(), 0)), features, kept, notes)
    X, features, kept, value_notes = read_values(table, features, kept)
    if features.axis is not None and not is_numbered(features.axis):
        for row in np.flatnonzero(X[:, 0] == features.axis[0]):
            if (X[row] == features.axis).all():
                place = table.row_name(int(np.flatnonzero(kept)[row]))
                raise DataError(f"{table.source}, {place} repeats the bands' positions. Delete it.")
    return _Rows(X, features, kept, notes + value_notes)


def _evidence(
    labels: Role, parts: Role | None, features: Features, rows: _Rows, classes: Sequence[str] | None
) -> Evidence | None:
    """What the samples of the wanted classes show of their units, if there are two classes."""
    wanted = rows.kept if classes is None else rows.kept & np.isin(labels.values, classes)
    if not (names := labels.values[wanted]).size or (names == names[0]).all():
        return None
    if (photos := labels.table.photos) is not None:
        values: NDArray[Any] = photos[wanted]
    else:
        values = rows.X if classes is None else rows.X[wanted[rows.kept]]
    return Evidence(labels, {*features.columns, *_columns(labels, parts)}, wanted, values)


def _lookalike_groups(group: Role | None) -> list[str]:
    pair = group and lookalikes(group)
    return [f"The groups {quoted(pair[0])} and {quoted(pair[1])} count as two."] if pair else []


def _places(table: Table, kept: Mask) -> tuple[NDArray[Any] | None, str]:
    """`Dataset.places` and its word. A cube has too many pixels to name each."""
    if table.positions is not None:
        return None, "sample"
    if table.place is not None:
        return np.array([table.place(row) for row in np.flatnonzero(kept).tolist()], object), ""
    return table.rows[kept], "column" if table.transposed else "row"


def _complete_rows(table: Table, roles: list[Role]) -> tuple[Mask, list[str]]:
    kept = np.ones(len(table.rows), dtype=bool)
    notes = []
    for role in roles:
        missing = kept & (role.values == "")
        notes += left_out(table, np.flatnonzero(missing).tolist(), f"without a {role.kind}")
        kept &= ~missing
        if not kept.any():
            raise DataError(
                f"{table.source}: {role.origin} is empty in every usable row. Fill it, or name "
                f"another column with --{role.kind}."
            )
    return kept, notes


def _taken(
    table: Table, roles: dict[str, Role | None], features: Features, others: set[int]
) -> str:
    chosen = [f"{kind} {role.title}" if role else f"no {kind}" for kind, role in roles.items()]
    if table.photos is not None:
        return f"Took {', '.join(chosen)} and {counted(len(table.photos), 'photograph')}."
    unused = f"; left out {listed([table.title(j) for j in sorted(others)])}" if others else ""
    return f"Took {', '.join(chosen)} and {features.describe(table)}{unused}."


def _lost(labels: Role | None, kept: Mask) -> list[str]:
    lost = set(labels.values.tolist()) - {"", *labels.values[kept].tolist()} if labels else set()
    return (
        [f"No sample is left of these classes: {listed(naturally_sorted(lost))}."] if lost else []
    )
