"""From a Table to a Dataset: give the columns their roles and say what was done."""

import numpy as np

from leafboard_datasets.dataset import Dataset, naturally_sorted
from leafboard_datasets.errors import DataError
from leafboard_datasets.features import Features, choose_features
from leafboard_datasets.gaps import Mask, left_out, read_values
from leafboard_datasets.groups import choose_group
from leafboard_datasets.labels import choose_label
from leafboard_datasets.names import counted, listed
from leafboard_datasets.roles import Choice, Role
from leafboard_datasets.splits import choose_split
from leafboard_datasets.table import Table


def assemble(
    table: Table, label: Choice, group: Choice, split: Choice, bands: str | None, labelled: bool
) -> Dataset:
    """The Dataset in a table. The arguments are those of `load`."""
    labels = choose_label(table, label, required=labelled)
    parts, split_notes = choose_split(table, split)
    groups, group_notes = choose_group(table, group, labels, taken=_columns(labels, parts))
    roles = {"label": labels, "group": groups, "split": parts}
    taken = _columns(*roles.values())
    features = choose_features(table, bands or table.bands, taken)
    others = set(range(len(table.headers))) - {*features.columns, *taken}
    kept, row_notes = _complete_rows(table, [role for role in roles.values() if role])
    if table.photos is None:
        X, features, kept, value_notes = read_values(table, features, kept)
    else:
        X, value_notes = np.empty((kept.sum(), 0)), []
    notes = [*table.notes, *group_notes, *split_notes, *row_notes, *value_notes]
    return Dataset(
        name=table.name,
        X=X,
        samples=np.flatnonzero(kept) if table.positions is None else table.positions[kept],
        labels=labels.values[kept] if labels else None,
        groups=groups.values[kept] if groups else None,
        split=parts.values[kept] if parts else None,
        axis=features.axis,
        notes=(_taken(table, roles, features, others), *notes, *_lost_classes(labels, kept)),
        features=tuple(map(table.title, features.columns)) if features.axis is None else (),
        photos=None if table.photos is None else table.photos[kept],
        source_axis=None if features.axis is None else features.axis[np.argsort(features.columns)],
    )


def _columns(*roles: Role | None) -> set[int]:
    return {role.column for role in roles if role and role.column is not None}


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


def _lost_classes(labels: Role | None, kept: Mask) -> list[str]:
    lost = set(labels.values.tolist()) - {"", *labels.values[kept].tolist()} if labels else set()
    return (
        [f"No sample is left of these classes: {listed(naturally_sorted(lost))}."] if lost else []
    )
