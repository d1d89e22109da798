"""The one way in: pick a reader for the source, then assemble its table."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any, Unpack

import pandas as pd
from numpy.typing import ArrayLike

from leafboard_datasets.builtin.catalogue import BUILT_IN, read_built_in
from leafboard_datasets.columns.assembly import assemble
from leafboard_datasets.columns.roles import is_off
from leafboard_datasets.columns.selection import keep_classes
from leafboard_datasets.core.dataset import Dataset, Grouping
from leafboard_datasets.core.declarations import with_options
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.options import Reading, ReadingOptions
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import listed, quoted, suggestion
from leafboard_datasets.readers.by_ending import read_facts, read_path
from leafboard_datasets.readers.in_memory import from_array, from_frame
from leafboard_datasets.readers.label_file import joined, label_file
from leafboard_datasets.readers.long import widened


@with_options
def load(
    source: str | os.PathLike[str] | pd.DataFrame | ArrayLike | Dataset,
    *,
    labelled: bool = True,
    **options: Unpack[ReadingOptions],
) -> Dataset:
    """Read labelled spectra or photographs.

    The `label`, `group` and `split` may each be a column's name, or one value for each row.

    Args:
        source: A table, an instrument file, a folder of those or of photographs, a cube, a manifest
            that lists files, a name in `BUILT_IN`, a DataFrame, an array of shape (samples, bands),
            or a Dataset.
        labelled: Whether data without labels is an error.

    Raises:
        DataError: The data cannot be used as it is.

    Example:
        >>> load("indian-pines", classes=["Woods", "Grass-trees"]).X.shape
        (400, 200)
    """
    how = Reading.of(options)
    if isinstance(source, Dataset):
        how.refuse_unused("the Dataset")
        dataset = _as_loaded(source, how, labelled)
    else:
        table = read_table(source, how)
        if (named := label_file(how.label)) and not table.named(str(how.label)):
            table, label = joined(table, _read_labels(named[0]), named[1])
            how = how.but(label=label)
        # In a long table, `bands` has chosen the column of values.
        how = how.but(bands=None) if how.layout == "long" else how
        bare = not isinstance(source, str | os.PathLike | pd.DataFrame)
        if bare and how.label is None and labelled:
            raise DataError("X comes without labels. Pass one for each row.")
        dataset = assemble(table, how, labelled)
    return dataset if how.classes is None else keep_classes(dataset, how.classes)


def read_table(source: Any, how: Reading) -> Table:
    """The table of any source but a Dataset."""
    table = widened(_as_it_lies(source, how), how)
    if how.layout == "columns" and not table.transposed:
        raise DataError(f"--layout columns is for text and workbooks, and {table.source} is none.")
    return table


def _read_labels(file: str) -> Table:
    if not Path(file).expanduser().is_file():
        raise DataError(f"There is no file {file}, which --label names.")
    return read_facts(Path(file).expanduser())


def _as_it_lies(source: Any, how: Reading) -> Table:
    if not isinstance(source, str | os.PathLike):
        how.refuse_unused(f"the {type(source).__name__}")
        return from_frame(source) if isinstance(source, pd.DataFrame) else from_array(source)
    if isinstance(source, str) and source in BUILT_IN:
        how.refuse_unused(source)
        return replace(read_built_in(source), unit="nm", keeps_overlap=True)
    try:
        return read_path(_existing(source), how)
    except OSError as error:
        path = str(error.filename or source)
        raise DataError(f"Cannot read {quoted(path)}: {error.strerror}.") from error


def _existing(source: str | os.PathLike[str]) -> Path:
    path = Path(source).expanduser()
    if "://" in str(source):
        raise DataError(f"{source} is an address. Download the file and give its path.")
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*")]
        raise DataError(
            f"There is no file {path}.{suggestion(path.name, [*BUILT_IN, *beside])} "
            f"Built-in datasets: {listed(list(BUILT_IN))}."
        )
    return path


def _as_loaded(dataset: Dataset, how: Reading, labelled: bool) -> Dataset:
    """A Dataset has no columns left to choose from, but its group and split can be turned off."""
    if is_off(how.group):
        off = Grouping(named=True, outer_title=dataset.grouping.title, outer=dataset.groups)
        notes = (*dataset.notes, "Turned the group off.")
        dataset = replace(dataset, groups=None, grouping=off, notes=notes)
    if is_off(how.split):
        dataset = replace(dataset, split=None, notes=(*dataset.notes, "Turned the split off."))
    for flag in ("label", "group", "split", "bands"):
        choice = getattr(how, flag)
        if choice is not None and not (flag in ("group", "split") and is_off(choice)):
            raise DataError(
                f"{dataset.name} is already a Dataset, so --{flag} cannot apply. "
                "Pass it when loading the source."
            )
    if labelled and dataset.labels is None:
        raise DataError(f"{dataset.name} has no labels. Load its source with --label.")
    return dataset
