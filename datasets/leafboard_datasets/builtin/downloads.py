"""Fetch a named dataset once, and keep it in the cache."""

from dataclasses import dataclass, replace

from leafboard_datasets.core.cache import cache_folder
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.text.delimited import read_delimited


@dataclass(frozen=True)
class Download:
    """A CSV file on the web, its checksum, and the column that holds its classes."""

    url: str
    sha256: str
    label: str


DOWNLOADS = {
    "myrtle-rust": Download(
        url="https://raw.githubusercontent.com/ReneHeim/RustIndex/"
        "1fdb220f3c3b8a8fb1daf0fc3dd322938e2d6e23/data/data.wo.out.binned.cut.csv",
        sha256="0b155cb687c7618fbdae95fabce23f81867978cc9b0c49696f406ecddb6dabba",
        label="Type",
    ),
}


def read_download(name: str) -> Table:
    """The table of a name in `DOWNLOADS`."""
    import pooch

    download = DOWNLOADS[name]
    path = cache_folder() / "downloads" / f"{name}.csv"
    try:
        pooch.retrieve(download.url, f"sha256:{download.sha256}", path.name, path.parent)
    except (OSError, ValueError) as error:
        cause = "its checksum is wrong" if type(error) is ValueError else type(error).__name__
        raise DataError(
            f"Cannot download {name} ({cause}). Try again, or save {download.url} as {path}."
        ) from error
    table = read_delimited(path, download.label)
    return replace(table, source=name, label=table.named(download.label)[0])
