"""The one way in: pick a reader for the source, then assemble its table."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from leafboard_datasets.assembly import Choices, assemble
from leafboard_datasets.built_in import BUILT_IN, read_built_in
from leafboard_datasets.cubes.sampling import Sampling
from leafboard_datasets.dataset import Dataset, Grouping
from leafboard_datasets.errors import DataError
from leafboard_datasets.in_memory import from_array, from_frame
from leafboard_datasets.names import quoted
from leafboard_datasets.roles import Choice, is_off
from leafboard_datasets.selection import as_names, keep_classes
from leafboard_datasets.sources import check_unused, read_path
from leafboard_datasets.table import Table


def load(
    source: str | os.PathLike[str] | pd.DataFrame | ArrayLike | Dataset,
    *,
    label: Choice = None,
    group: Choice = None,
    split: Choice = None,
    classes: Sequence[object] | None = None,
    bands: str | None = None,
    sheet: str | None = None,
    mask: str | os.PathLike[str] | None = None,
    white: str | os.PathLike[str] | None = None,
    dark: str | os.PathLike[str] | None = None,
    patch: int | None = None,
    vegetation: float | None = None,
    safeguards: bool = True,
    labelled: bool = True,
) -> Dataset:
    """Read labelled spectra or photographs.

    Args:
        source: A table, an instrument file, a folder of those or of photographs, a cube, a manifest
            that lists files, a name in `BUILT_IN`, a DataFrame, an array of shape (samples, bands),
            or a Dataset.
        label: A column's name, or one value per row, by position. By default, the column "label".
        group: Likewise; or several columns, as "block,plant"; or "none". By default, the sampling
            unit that the other columns, the folders or the file names show.
        split: Likewise, or "none". By default, the column "split".
        classes: The classes to keep. By default, all.
        bands: "FIRST:LAST", the names of the first and last columns to use as features.
        sheet: The sheet of a workbook, or the array of a .npz or .mat file, that has the spectra.
        mask: A cube's label mask. By default, <stem>_gt.* or <stem>_mask.* beside the cube.
        white: A cube's white reference, which calibrates it to reflectance.
        dark: Its dark reference.
        patch: The side of the squares of pixels whose means are a cube's samples. By default, 1.
        vegetation: The lowest NDVI of the pixels to keep. By default, all are kept.
        safeguards: Whether to judge columns by their content. If not, only their names count.
        labelled: Whether data without labels is an error.

    Raises:
        DataError: The data cannot be used as it is.

    Example:
        >>> load("indian-pines", classes=["Woods", "Grass-trees"]).X.shape
        (400, 200)
    """
    mask, white, dark = (Path(file).expanduser() if file else None for file in (mask, white, dark))
    how = Sampling(mask, white, dark, patch, vegetation)
    if not isinstance(source, str | os.PathLike):
        check_unused(f"the {type(source).__name__}", sheet, how)
    wanted = None if classes is None else as_names(classes)
    choices = Choices(label, group, split, bands, wanted, labelled, safeguards)
    if isinstance(source, Dataset):
        dataset = _as_loaded(source, label, group, split, bands, labelled)
    elif isinstance(source, str | os.PathLike):
        roles = {"label": label, "group": group, "split": split, "bands": bands}
        table = read_table(
            source, {k: v for k, v in roles.items() if isinstance(v, str)}, sheet, how
        )
        dataset = assemble(table, choices)
    elif isinstance(source, pd.DataFrame):
        dataset = assemble(from_frame(source), choices)
    else:
        table = from_array(source)
        if label is None and labelled:
            raise DataError("X comes without labels. Pass one for each row.")
        dataset = assemble(table, choices)
    return dataset if classes is None else keep_classes(dataset, classes)


def read_table(
    source: str | os.PathLike[str], roles: dict[str, str], sheet: str | None, how: Sampling
) -> Table:
    """The table of a path or a built-in name. `roles` has what the flags name of its columns."""
    if isinstance(source, str) and source in BUILT_IN:
        check_unused(source, sheet, how)
        return read_built_in(source)
    try:
        return read_path(source, roles, sheet, how)
    except OSError as error:
        path = str(error.filename or source)
        raise DataError(f"Cannot read {quoted(path)}: {error.strerror}.") from error


def _as_loaded(
    dataset: Dataset, label: Choice, group: Choice, split: Choice, bands: str | None, labelled: bool
) -> Dataset:
    """A Dataset has no columns left to choose from, but its group and split can be turned off."""
    if is_off(group):
        off = Grouping(named=True, outer_title=dataset.grouping.title, outer=dataset.groups)
        notes = (*dataset.notes, "Turned the group off.")
        dataset = replace(dataset, groups=None, grouping=off, notes=notes)
    if is_off(split):
        dataset = replace(dataset, split=None, notes=(*dataset.notes, "Turned the split off."))
    for flag, choice in {"label": label, "group": group, "split": split, "bands": bands}.items():
        if choice is not None and not (flag in ("group", "split") and is_off(choice)):
            raise DataError(
                f"{dataset.name} is already a Dataset, so --{flag} cannot apply. "
                "Pass it when loading the source."
            )
    if labelled and dataset.labels is None:
        raise DataError(f"{dataset.name} has no labels. Load its source with --label.")
    return dataset
