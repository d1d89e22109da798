"""Recognise the header of a manifest: a table that lists files, and has no spectra of its own."""

import re
from collections.abc import Sequence

from leafboard_datasets.bands import families

_PATH_HEADER = re.compile(r"(?i)\W*((file[\W_]*)?path|file([\W_]*name)?)\W*")
_PHOTO_HEADER = re.compile(
    r"(?i)\W*(image|img|photo(graph)?|picture)[\W_]*(file)?_?(path|name|id)?\W*"
)
_FILE_NAME = re.compile(r"(?i)(\.[a-z]\w{1,3}|[^\d.].*\.\d{1,3})\s*$")


def path_column(headers: Sequence[str]) -> int | None:
    """The column that would hold the paths, in a table without bands."""
    found = [j for j, header in enumerate(headers) if _PATH_HEADER.fullmatch(header)]
    found = found or [j for j, header in enumerate(headers) if _PHOTO_HEADER.fullmatch(header)]
    if not found or families(headers):
        return None
    return min(found, key=lambda j: "path" not in headers[j].lower())


def listing_header(head: Sequence[Sequence[str]]) -> int | None:
    """The row that heads a list of files. Such a list need not hold a single number."""
    for i, row in enumerate(head[:10]):
        if (j := path_column(row)) is None:
            continue
        below = [other for other in head[i + 1 :] if any(other)]
        files = [other for other in below if _FILE_NAME.search("".join(other[j : j + 1]))]
        # An export's details may start with "File" too, above a table that is far wider.
        narrow = all(sum(map(bool, other)) <= sum(map(bool, row)) + 1 for other in below)
        if narrow and files and files[0] is below[0] and 2 * len(files) >= len(below):
            return i
    return None
