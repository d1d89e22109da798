"""Tell from the numbers whether a sheet has its spectra in columns, beside an axis."""

import numpy as np

from leafboard_datasets.core.arrays import Floats
from leafboard_datasets.core.bands import families, is_axis_name, is_even, is_ordered, parse_band
from leafboard_datasets.core.cells import as_number, is_number
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.headers import is_bookkeeping
from leafboard_datasets.core.options import Reading
from leafboard_datasets.core.wording import key
from leafboard_datasets.readers.text.header import Rows

_FEWEST_UNNAMED = 10


def vertical_axis_start(head: Rows, source: str, how: Reading) -> int | None:
    """The row where a band axis starts down the first column, if the spectra are in columns."""
    if how.layout in ("rows", "long"):
        return None
    axis = {i: band.position for i, row in enumerate(head) if row and (band := parse_band(row[0]))}
    # Samples that are numbered may follow a name with a number in it, such as "cm-1".
    axis = {i: position for i, position in axis.items() if not is_axis_name(head[i][0])}
    start = next((i for i in axis if 2 * sum(map(is_number, head[i][1:])) >= len(head[i])), None)
    down = _first_block({i: p for i, p in axis.items() if start is not None and i >= start})
    if start is None or not is_ordered([*down.values()]):
        if how.layout == "columns":
            raise DataError(
                f"{source} has no ordered axis down its first column, which --layout columns needs."
            )
        return None
    return start if how.layout or _is_axis(head, down, source, how) else None


def _first_block(down: dict[int, float]) -> dict[int, float]:
    """The positions, by row, until they start again below other rows."""
    rows = [*down]
    again = (n for n, i in enumerate(rows) if n and i - 1 not in down and down[i] == down[rows[0]])
    return {i: down[i] for i in rows[: next(again, None)]}


def _is_axis(head: Rows, down: dict[int, float], source: str, how: Reading) -> bool:
    above = [row for row in head[: min(down)] if any(row)]
    wide = [row for row in above if sum(map(bool, row)) > 1]
    wanted, positions = key(how.columns.get("label", "label")), np.array([*down.values()])
    if any(key(cell) == wanted for row in head[: min(down) + 1] for cell in row[1:]):
        return False
    across = [np.array([*f.values()]) for row in wide for f in families(row) if min(f.values()) > 1]
    if any(is_axis_name(row[0]) for row in (*wide, *above[-1:])):
        return not (across and positions.min() <= 1)
    if any(key(row[0]) == wanted and len(set(row)) < len(row) for row in wide):
        return not across
    # No name says which way they run.
    corner = wide[-1][0] if wide else ""
    named = corner and (is_bookkeeping(corner) or key(corner) == wanted)
    plain = all(is_number(head[i][0]) for i in down) and len(down) >= _FEWEST_UNNAMED
    if not plain or not is_even(positions) or (_counts(positions) and positions.min() <= 1):
        return False
    if not across:
        return _is_smooth([head[i][1:] for i in down]) if named or _counts(positions) else True
    if named or (_counts(positions) and not _counts(across[0])):
        return False
    if _counts(across[0]) and not _counts(positions):
        return True
    raise DataError(
        f"{source} has ordered numbers both along its header and down its first column, so either "
        "could be the bands. Say where the spectra are with --layout rows or --layout columns."
    )


def _counts(positions: Floats) -> bool:
    """Whether these could be the numbers of samples."""
    return bool(not (positions % 1).any() and np.median(np.abs(np.diff(positions))) == 1)


def _is_smooth(rows: Rows) -> bool:
    """Whether each value is much like that above it, as a spectrum's are."""
    columns = [c for c in zip(*rows, strict=False) if all(map(is_number, c))]
    values = np.array([[*map(as_number, column)] for column in columns[:50]], ndmin=2)
    if values.shape[1] < 2:
        return False
    return bool(np.all(np.diff(values).var(axis=1) < 0.2 * values.var(axis=1)))
