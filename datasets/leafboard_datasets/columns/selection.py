"""Keep part of a Dataset."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from leafboard_datasets.core.cells import to_text
from leafboard_datasets.core.dataset import Dataset
from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.wording import counted, listed, quoted, suggestion


def keep_classes(dataset: Dataset, classes: Sequence[object]) -> Dataset:
    """The samples of these classes, with a note that counts the others."""
    if dataset.labels is None:
        raise DataError(f"--classes needs labels, and {dataset.name} has none. Pass --label.")
    wanted = _known(dataset, as_names(classes))
    others = [name for name in dataset.classes if name not in wanted]
    if not others:
        return dataset
    kept = np.isin(dataset.labels, wanted)
    note = f"Left out {counted(int((~kept).sum()), 'sample')} not in --classes: {listed(others)}."
    return replace(
        dataset,
        X=dataset.X[kept],
        samples=dataset.samples[kept],
        labels=dataset.labels[kept],
        groups=None if dataset.groups is None else dataset.groups[kept],
        split=None if dataset.split is None else dataset.split[kept],
        photos=None if dataset.photos is None else dataset.photos[kept],
        grouping=dataset.grouping.of_rows(kept),
        places=None if dataset.places is None else dataset.places[kept],
        notes=(*dataset.notes, note),
    )


def as_names(classes: Sequence[object]) -> list[str]:
    """The classes as text."""
    several = [classes] if isinstance(classes, str) else list(classes)
    return list(to_text(pd.Series(several, dtype=object)).tolist())


def _known(dataset: Dataset, wanted: list[str]) -> list[str]:
    known = list(dataset.classes)
    if not wanted:
        raise DataError(f"--classes names no class. {dataset.name} has: {listed(known, most=20)}.")
    for name in wanted:
        if name not in known:
            raise DataError(
                f"{dataset.name} has no class {quoted(name)} for --classes."
                f"{suggestion(name, known)} Its classes: {listed(known, most=20)}."
            )
    return wanted
