"""Read a Parquet file."""

from dataclasses import replace
from pathlib import Path

from leafboard_datasets.core.errors import reading
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.in_memory import from_frame


def read_parquet(path: Path) -> Table:
    """The file's columns, as pandas would have them."""
    from pyarrow.parquet import ParquetFile

    with reading(path, "a Parquet file"), ParquetFile(path) as file:
        check_size(path.name, file.metadata.num_rows * file.metadata.num_columns)
        frame = file.read().to_pandas()
    return replace(from_frame(frame, path.name), name=path.stem)
