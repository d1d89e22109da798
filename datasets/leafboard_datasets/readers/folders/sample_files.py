"""The readers of datasets that have a file for each sample: instrument files and photographs."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.instruments.collection import read_files
from leafboard_datasets.readers.instruments.formats import format_of
from leafboard_datasets.readers.manifest import Manifest
from leafboard_datasets.readers.photographs.collection import read_photos
from leafboard_datasets.readers.photographs.photo import is_photo

HOW_TO_LABEL = (
    "Put the files in a folder for each class, or name a table of path,label with --label."
)


def read_file(path: Path) -> Table:
    """The spectra of one file, or one photograph, without labels."""
    if format_of(path):
        table = read_files(path.name, pd.DataFrame(index=[0]), [path], [path.name], unit=None)
    else:
        table = read_photos(path.name, pd.DataFrame({"path": [path.name]}), [path], [path.name])
    return replace(table, name=path.stem, unlabelled=HOW_TO_LABEL)


def read_listed(manifest: Manifest) -> Table:
    """The files in a manifest, each with the cells of its row."""
    paths = manifest.paths()
    manifest.check_distinct([path.resolve() for path in paths])
    listed = (manifest.table.source, manifest.facts(), paths)
    names = manifest.table.text(manifest.column).tolist()
    if is_photo(paths[0]):
        return manifest.stamp(read_photos(*listed, names))
    return manifest.stamp(read_files(*listed, names, manifest.column))
