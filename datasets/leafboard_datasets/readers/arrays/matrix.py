"""Make a Table from a matrix of spectra and the vectors that were saved beside it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import key, quoted
from leafboard_datasets.readers.arrays.variables import Variables, axis_name, described
from leafboard_datasets.readers.in_memory import from_spectra

_ROLES = {
    "label": ("y", "labels", "class", "classes", "target"),
    "group": ("groups",),
    "split": ("splits",),
}


def from_variables(path: Path, variables: Variables, spectra: str) -> Table:
    """The matrix called `spectra`, with a column for each vector that has a value per sample."""
    X, along = variables[spectra], axis_name(variables)
    check_size(path.name, X.size)
    others = {n: a.squeeze() for n, a in variables.items() if n not in (spectra, along)}
    lengths = {len(array) for array in others.values() if array.ndim == 1}
    if along:
        flipped = X.shape[0] == variables[along].size != X.shape[1]
    else:
        flipped = X.shape[1] in lengths and X.shape[0] not in lengths
    X = X.T if flipped else X
    facts = {name: array for name, array in others.items() if array.shape == (len(X),)}
    unused = {name: array for name, array in others.items() if name not in facts}
    axis = variables[along].ravel() if along else np.arange(X.shape[1]) + 1
    misfits = [name for name in unused if _role(name) and "class" not in key(name)]
    for name in [along] if along and len(axis) != X.shape[1] else misfits:
        raise DataError(
            f"{path.name}: {quoted(name)} has shape {variables[name].shape}, which does not fit "
            f"{quoted(spectra)} {variables[spectra].shape}. Save one value for each "
            f"{'band' if name == along else 'sample'}."
        )
    table = from_spectra(path.name, pd.DataFrame(_with_role_names(facts)), X, axis)
    notes = [f"Read the spectra from the columns of {quoted(spectra)}."] if flipped else []
    notes += [f"Left out these variables: {described(unused)}."] if unused else []
    return replace(table, name=path.stem, transposed=flipped, notes=tuple(notes))


def _role(name: str) -> str | None:
    return next((role for role, usual in _ROLES.items() if key(name) in (role, *usual)), None)


def _with_role_names(facts: Variables) -> Variables:
    """A lone `y` is the label and `groups` the group, as scikit-learn calls them."""
    roles = [_role(name) for name in facts]
    return {
        role if role and roles.count(role) == 1 else name: values
        for role, (name, values) in zip(roles, facts.items(), strict=True)
    }
