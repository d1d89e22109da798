"""Parse chunks of delimited text, and keep count of the rows so that messages can name them."""

from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.wording import counted, quoted
from leafboard_datasets.readers.text.sheet import Block

_Parsed = tuple[pa.Table, list[pa.csv.InvalidRow]]
_THREADS = 2


@dataclass(frozen=True)
class BlockParser:
    """How one file's rows are written. The last three are as in `Sheet.body`."""

    source: str
    delimiter: str
    numeric: Sequence[bool]
    decimal: str
    footer: bool

    def blocks(self, chunks: Iterator[bytes], rows_before: int) -> Iterator[Block]:
        """The cells of each chunk of whole rows, with their row numbers."""
        for table, ragged in self._parse_ahead(chunks):
            self._check_blank(ragged, rows_before)
            length = len(table) + len(ragged)
            rows = rows_before + np.setdiff1d(np.arange(length) + 1, [r.number for r in ragged])
            rows_before += length
            for cells in table.combine_chunks().to_batches():
                self._check_quotes(cells, rows)
                yield cells, rows

    def _parse_ahead(self, chunks: Iterator[bytes]) -> Iterator[_Parsed]:
        # Arrow's own threads lose the numbers of ragged rows, and Executor.map reads everything.
        pending: deque[Future[_Parsed]] = deque()
        with ThreadPoolExecutor(_THREADS) as pool:
            for chunk in chunks:
                pending.append(pool.submit(self._parse, chunk))
                if len(pending) > _THREADS:
                    yield pending.popleft().result()
            yield from map(Future.result, pending)

    def _parse(self, data: bytes) -> _Parsed:
        try:
            return self._split(data, [pa.float64() if n else pa.string() for n in self.numeric])
        except pa.ArrowInvalid:  # Some cell is not a plain number, so it is needed as typed.
            return self._split(data, [pa.string()] * len(self.numeric))

    def _split(self, data: bytes, types: list[pa.DataType]) -> _Parsed:
        ragged = []

        def set_aside(row: pa.csv.InvalidRow) -> str:
            ragged.append(row)
            return "skip"

        columns = {str(j): kind for j, kind in enumerate(types)}
        table = pa.csv.read_csv(
            pa.BufferReader(data),
            pa.csv.ReadOptions(
                column_names=list(columns), use_threads=False, block_size=len(data) + 1
            ),
            pa.csv.ParseOptions(
                delimiter=self.delimiter,
                newlines_in_values=b'"' in data,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            pa.csv.ConvertOptions(
                column_types=columns, null_values=[""], decimal_point=self.decimal
            ),
        )
        return table, ragged

    def _check_blank(self, ragged: list[pa.csv.InvalidRow], rows_before: int) -> None:
        for row in ragged:
            text = row.text.strip(self.delimiter + ' \t"\x1a\xa0')
            if text and not (self.footer and not text[0].isdigit()):
                raise DataError(
                    f"{self.source}, row {rows_before + row.number} has "
                    f"{counted(row.actual_columns, 'cell')} where the table has "
                    f"{len(self.numeric)}: {quoted(row.text)}. It is cut short, has a stray "
                    "separator or quote, or is not data: correct or delete it."
                )

    def _check_quotes(self, cells: pa.RecordBatch, rows: NDArray[np.int64]) -> None:
        """A stray quote can fold whole rows into one cell and still leave the right width."""
        for column in filter(_has_line_break, cells.columns):
            folded = np.asarray(pc.count_substring(column, self.delimiter)) >= len(self.numeric) - 1
            if folded.any():
                raise DataError(
                    f"{self.source}, row {rows[folded.argmax()]} opens a quote that runs into the "
                    "next rows. Close or delete it."
                )


def _has_line_break(column: pa.Array) -> bool:
    return column.type == pa.string() and b"\n" in column.buffers()[2].to_pybytes()
