"""Open delimited text as rows of cells. What the rows mean is decided in `sheet`."""

import csv
import gzip
import io
import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, TextIO, cast

import numpy as np

from leafboard_datasets.core.decoding import encoding_of
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import listing_header
from leafboard_datasets.core.limits import check_bytes
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.table import Table
from leafboard_datasets.readers.text.chunks import BlockParser
from leafboard_datasets.readers.text.sheet import Block, tabulate

BLOCK = 8_000_000

_WESTERN = "Read the text as Windows-1252. If names look wrong, save the file as UTF-8."
_DELIMITERS = "\t;|, "


def read_delimited(path: Path, how: Reading | None) -> Table:
    """The table in a text file, which may be gzipped. `how` is as for `tabulate`."""
    try:
        check_bytes(path, path.stat().st_size)
        with io.TextIOWrapper(_open(path), encoding_of(_content(path))) as text:
            table = tabulate(_Text(path, text, how is None), how)
    except (EOFError, gzip.BadGzipFile, zlib.error, UnicodeError, csv.Error) as error:
        raise DataError(
            f"{path.name} is cut short, corrupt or not a table ({error}). Save it again as CSV."
        ) from error
    return replace(table, notes=(*table.notes, _WESTERN)) if text.encoding == "cp1252" else table


def _open(path: Path) -> BinaryIO:
    with path.open("rb") as file:
        zipped = file.read(2) == b"\x1f\x8b"
    return cast(BinaryIO, gzip.open(path)) if zipped else path.open("rb")


def _content(path: Path) -> bytes:
    content = io.BytesIO()
    with _open(path) as file:
        while content.write(file.read(BLOCK)):
            check_bytes(path, content.tell())
    return content.getvalue()


def _delimiter(lines: list[str], facts: bool) -> str:
    """Sniff the longest run of numbers, since titles and remarks have punctuation of their own."""
    starts = [line[:1000] for line in lines[:30]]
    for mark in _DELIMITERS:  # A list of files has no such run.
        if listing_header(list(csv.reader(starts, delimiter=mark))) is not None:
            return mark
    if facts:
        return max(_DELIMITERS[:-1], key=lambda mark: sum(mark in line for line in starts))
    runs = re.findall(rf"[-+.\deE{_DELIMITERS}]+", "".join(lines).replace('"', ""))
    spectrum = max(runs, key=lambda run: len(re.findall(r"\d+", run[:1000])), default="")
    # The run may begin inside a name that ends in punctuation or digits, such as "block;3".
    spectrum = re.sub(r"^(\D*\d+){2}(?=(\D+\d+){6})", "", spectrum[:1000])
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_DELIMITERS)
    return sniffer.sniff(spectrum, _DELIMITERS).delimiter


class _Text:
    """An open text file, as a `Sheet`."""

    def __init__(self, path: Path, text: TextIO, facts: bool) -> None:
        self.source = path.name
        self.name = Path(re.sub(r"(?i)\.gz$", "", path.name)).stem
        self._text = text
        lines = self._first_lines()
        self._delimiter = _delimiter(lines, facts)
        reader = csv.reader(lines, delimiter=self._delimiter)
        self.head: list[list[str]] = []
        self._lines_before = [0]
        for row in reader:
            self.head.append([cell.strip() for cell in row])
            self._lines_before.append(reader.line_num)

    def _first_lines(self) -> list[str]:
        lines: list[str] = []
        size = 0
        while len(lines) < (300 if size < 100_000 else 30) and (line := self._text.readline(BLOCK)):
            if len(line) == BLOCK:
                raise DataError(
                    f"{self.source}, line {len(lines) + 1} is longer than the limit of "
                    f"{BLOCK:,} characters. Save the table with one sample in each row."
                )
            lines.append(line.removeprefix("\ufeff"))
            size += len(line)
        if not any(map(str.strip, lines)):
            raise DataError(f"{self.source} is empty. Export the table again.")
        return lines

    def body(
        self, start: int, numeric: Sequence[bool], decimal: str, footer: bool
    ) -> Iterator[Block]:
        self._text.seek(0)
        for _ in range(self._lines_before[start]):
            self._text.readline()
        parser = BlockParser(self.source, self._delimiter, numeric, decimal, footer)
        return parser.blocks(iter(self._chunk, b""), rows_before=start)

    def _chunk(self) -> bytes:
        """Some whole rows, in UTF-8: a line break inside quotes does not end one."""
        data = b"".join([self._text.read(BLOCK).encode(), self._text.readline().encode()])
        # NumPy counts much faster than `bytes.count`.
        quotes = np.count_nonzero(np.frombuffer(data, np.uint8) == ord('"')) if b'"' in data else 0
        lines = [data]
        while quotes % 2 and len(lines) < 100:
            lines.append(self._text.readline().encode())
            quotes += lines[-1].count(b'"')
        return b"".join(lines)
