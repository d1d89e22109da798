"""Bring a given split to one spelling."""

import re
import unicodedata
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.columns.roles import Role, find_role, is_off
from leafboard_datasets.core.headers import PARTS, part_called
from leafboard_datasets.core.options import Column
from leafboard_datasets.core.table import Table

_WAY_OUT = "Correct it, or ignore the split with --split none."


def choose_split(table: Table, choice: Column) -> tuple[Role | None, list[str]]:
    """The split as chosen, else the column called split; and notes."""
    split = None if is_off(choice) else find_role(table, "split", choice)
    if split is None:
        return None, []
    distinct, codes = np.unique(split.values, return_inverse=True)
    parts = np.array([_normalised(split, value) for value in distinct.tolist()])[codes]
    _check_one_kind(split, folds=np.char.isdigit(parts), names=np.isin(parts, list(PARTS)))
    if "validation" in parts and "test" not in parts:
        # Chemometrics calls its two sets calibration and validation.
        renamed = replace(split, values=np.where(parts == "validation", "test", parts))
        return renamed, ["The split has no test rows, so its validation rows are the test set."]
    return replace(split, values=parts), []


def _normalised(split: Role, value: str) -> str:
    if not value:
        return ""
    plain = unicodedata.normalize("NFKC", value).casefold()
    if fold := re.fullmatch(r"(?:fold[\s_-]*)?([0-9]+)(?:[.,]0+)?", plain):
        return str(int(fold[1]))
    if part := part_called(value):
        return part
    raise split.error(value, f"is not train, validation, test or a fold number. {_WAY_OUT}")


def _check_one_kind(split: Role, folds: NDArray[np.bool_], names: NDArray[np.bool_]) -> None:
    if folds.any() and names.any():
        odd = str(split.values[min(folds, names, key=np.count_nonzero)][0])
        raise split.error(odd, f"mixes fold numbers with train and test. {_WAY_OUT}")
