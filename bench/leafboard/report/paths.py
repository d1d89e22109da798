"""Keeping the paths of the user's machine out of what is shared."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from leafboard.core.run import Run

# A root, then folders up to the last slash. A folder's name may hold spaces, but not end in one.
_FOLDERS = re.compile(
    r"""(?<![^\s'"(\[{=,:])(?:file://|[A-Za-z]:|~|\.\.)?[\\/]+"""
    r"""(?:[^\\/\s'"](?:[^\\/"\n=]*[^\\/\s'"=])?[\\/]+)+"""
)


def pathless(value: Any) -> Any:
    r"""Any JSON value, with only the last part of each path that starts outside the project.

    >>> pathless(["/home/A B/x.csv", "no file 'C:\\Users\\me\\m.py'", "data/x.csv", "N/P/K"])
    ['x.csv', "no file 'm.py'", 'data/x.csv', 'N/P/K']
    """
    if isinstance(value, dict):
        return {key: pathless(item) for key, item in value.items()}
    if isinstance(value, list):
        return [pathless(item) for item in value]
    return _FOLDERS.sub("", value) if isinstance(value, str) else value


def without_paths(run: Run) -> Run:
    """The run with no paths in its candidates and notes: the same object if it had none."""
    rows, taken = [], Counter[tuple[str, str]]()
    for row in run.manifest["rows"]:
        cleaned = pathless(row) | {"dataset": row["dataset"]}
        taken[key := (row["dataset"], cleaned["candidate"])] += 1
        rows.append(cleaned | ({"candidate": f"{key[1]} [{taken[key]}]"} if taken[key] > 1 else {}))
    notes = {key: pathless(record.notes) for key, record in run.records.items()}
    if rows == run.manifest["rows"] and all(notes[k] == r.notes for k, r in run.records.items()):
        return run
    records = {key: replace(record, notes=notes[key]) for key, record in run.records.items()}
    return replace(run, manifest=run.manifest | {"rows": rows}, records=records)
