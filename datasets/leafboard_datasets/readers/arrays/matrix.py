"""Make a Table from a matrix of spectra and the vectors that were saved beside it."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import check_size
from leafboard_datasets.core.table import Table
from leafboard_datasets.core.wording import key, quoted
from leafboard_datasets.readers.arrays.variables import (
    Variables,
    axis_name,
    described,
    is_real,
    role_called,
)
from leafboard_datasets.readers.in_memory import from_spectra


def from_variables(path: Path, variables: Variables, spectra: str) -> Table:
    """The matrix called `spectra`, with a column for each vector that has a value per sample."""
    variables = _belonging(variables, spectra)
    X, along = variables[spectra], axis_name(variables)
    check_size(path.name, X.size)
    others: Variables = {n: a.squeeze() for n, a in variables.items() if n not in (spectra, along)}
    lengths = {len(array) for array in others.values() if array.ndim == 1}
    if along:
        flipped = X.shape[0] == variables[along].size != X.shape[1]
    else:
        flipped = X.shape[1] in lengths and X.shape[0] not in lengths
    X = X.T if flipped else X
    others, label_notes = _label_columns(others, len(X))
    facts = {name: array for name, array in others.items() if array.shape == (len(X),)}
    unused = {name: array for name, array in others.items() if name not in facts}
    axis = variables[along].ravel() if along else np.arange(X.shape[1]) + 1
    misfits = [name for name in unused if role_called(name) and "class" not in key(name)]
    for name in [along] if along and len(axis) != X.shape[1] else misfits:
        raise DataError(
            f"{path.name}: {quoted(name)} has shape {variables[name].shape}, which does not fit "
            f"{quoted(spectra)} {variables[spectra].shape}. Save one value for each "
            f"{'band' if name == along else 'sample'}."
        )
    table = from_spectra(path.name, pd.DataFrame(_with_role_names(facts)), X, axis)
    notes = [f"Read the spectra from the columns of {quoted(spectra)}."] if flipped else []
    notes += [f"Left out these variables: {described(unused)}."] if unused else []
    return replace(table, name=path.stem, transposed=flipped, notes=(*notes, *label_notes))


def _belonging(variables: Variables, spectra: str) -> Variables:
    """Those that are not the parts of another matrix. Its own parts lose its name."""
    owners = {name: name.rpartition(".")[0] for name in variables}
    return {
        name.removeprefix(f"{spectra}."): array
        for name, array in variables.items()
        if owners[name] == spectra or owners[name] not in variables
    }


def _label_columns(others: Variables, samples: int) -> tuple[Variables, list[str]]:
    """A matrix of labels as vectors: the class if it is one-hot, else its columns."""
    for name, Y in others.items():
        if role_called(name) == "label" and Y.ndim == 2 and samples in Y.shape and is_real(Y):
            rest, Y = (
                {n: a for n, a in others.items() if n != name},
                Y if len(Y) == samples else Y.T,
            )
            if np.isin(Y, (-1, 0, 1)).all() and ((Y == 1).sum(axis=1) == 1).all():
                return rest | {name: Y.argmax(axis=1) + 1}, []
            columns = {
                f"{name} {j}" if j > 1 else name: Y[:, j - 1] for j in range(1, Y.shape[1] + 1)
            }
            return rest | columns, [f"The label is the first column of {quoted(name)}, by default."]
    return others, []


def _with_role_names(facts: Variables) -> Variables:
    """A lone `y` is the label and `groups` the group, as scikit-learn calls them."""
    roles = [role_called(name) for name in facts]
    return {
        role if role and roles.count(role) == 1 else name: values
        for role, (name, values) in zip(roles, facts.items(), strict=True)
    }
