"""The one way in: pick a reader for the source, then assemble its table."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from numpy.typing import ArrayLike

from leafboard_datasets.assembly import assemble
from leafboard_datasets.built_in import BUILT_IN, read_built_in
from leafboard_datasets.dataset import Dataset
from leafboard_datasets.delimited import read_delimited
from leafboard_datasets.errors import DataError
from leafboard_datasets.in_memory import from_array, from_frame
from leafboard_datasets.names import listed, quoted, suggestion
from leafboard_datasets.roles import Choice, is_off
from leafboard_datasets.selection import keep_classes
from leafboard_datasets.table import Table

_OTHER_FORMATS = {
    "a spreadsheet": ".xlsx .xlsm .xlsb .xls .ods",
    "a binary table": ".parquet .feather .npz .npy .mat .h5 .hdf5 .pkl .pickle .rds",
    "an instrument file": ".asd .sig .sed .dx .jdx .spc .0",
    "an image or a cube": ".hdr .raw .bil .bip .bsq .tif .tiff .jpg .jpeg .png",
    "an archive": ".zip .tar .tgz .bz2 .xz .7z",
}
_WHAT_IS_READ = "Save the spectra as one CSV or TSV table, with a sample in each row."


def load(
    source: str | os.PathLike[str] | pd.DataFrame | ArrayLike | Dataset,
    *,
    label: Choice = None,
    group: Choice = None,
    split: Choice = None,
    classes: Sequence[object] | None = None,
    bands: str | None = None,
    labelled: bool = True,
) -> Dataset:
    """Read labelled spectra.

    Args:
        source: A CSV or TSV file (gzipped or not), a name in `BUILT_IN`, a DataFrame, an array of
            shape (samples, bands), or a Dataset.
        label: A column's name, or one value per row, by position. By default, the column "label".
        group: Likewise, or "none". By default, the column "group" or a plain sampling unit.
        split: Likewise, or "none". By default, the column "split".
        classes: The classes to keep. By default, all.
        bands: "FIRST:LAST", the names of the first and last columns to use as features.
        labelled: Whether data without labels is an error.

    Raises:
        DataError: The data cannot be used as it is.

    Example:
        >>> load("indian-pines", classes=["Woods", "Grass-trees"]).X.shape
        (400, 200)
    """
    if isinstance(source, Dataset):
        dataset = _as_loaded(source, label, group, split, bands, labelled)
    elif isinstance(source, str | os.PathLike):
        table = _read(source, label if isinstance(label, str) else None)
        dataset = assemble(table, label, group, split, bands, labelled)
    elif isinstance(source, pd.DataFrame):
        dataset = assemble(from_frame(source), label, group, split, bands, labelled)
    else:
        table = from_array(source)
        if label is None and labelled:
            raise DataError("X comes without labels. Pass one for each row.")
        bands = bands or f"1:{len(table.headers)}"
        dataset = assemble(table, label, group, split, bands, labelled)
    return dataset if classes is None else keep_classes(dataset, classes)


def _read(source: str | os.PathLike[str], label: str | None) -> Table:
    if isinstance(source, str) and source in BUILT_IN:
        return read_built_in(source)
    try:
        return _read_file(source, label)
    except OSError as error:
        raise DataError(f"Cannot read {quoted(str(source))}: {error.strerror}.") from error


def _read_file(source: str | os.PathLike[str], label: str | None) -> Table:
    path = Path(source).expanduser()
    if "://" in str(source):
        raise DataError(f"{source} is an address. Download the file and give its path.")
    if path.is_dir():
        raise DataError(f"{path} is a folder. {_WHAT_IS_READ}")
    if not path.exists():
        beside = [other.name for other in path.parent.glob("*")]
        raise DataError(
            f"There is no file {path}.{suggestion(path.name, [*BUILT_IN, *beside])} "
            f"Built-in datasets: {listed(list(BUILT_IN))}."
        )
    for kind, suffixes in _OTHER_FORMATS.items():
        if path.suffix.lower() in suffixes.split():
            raise DataError(f"{path.name} is {kind}, which cannot be read. {_WHAT_IS_READ}")
    return read_delimited(path, label)


def _as_loaded(
    dataset: Dataset, label: Choice, group: Choice, split: Choice, bands: str | None, labelled: bool
) -> Dataset:
    """A Dataset has no columns left to choose from, but its group and split can be turned off."""
    if is_off(group):
        dataset = replace(dataset, groups=None, notes=(*dataset.notes, "Turned the group off."))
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
