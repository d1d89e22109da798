"""What `leafboard inspect` prints."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.text import Text

from leafboard.console.numbers import percent
from leafboard.console.terminal import table
from leafboard.report.summary import describe_dataset
from leafboard_classifiers import Labels
from leafboard_datasets import Dataset


def dataset_view(
    dataset: Dataset, groups: Labels | None, facts: dict[str, Any]
) -> Iterator[RenderableType]:
    """A dataset's size, axis and split, and a table of its classes."""
    lines = [f"Values from {dataset.X.min():g} to {dataset.X.max():g}"] if dataset.X.size else []
    if dataset.axis is not None:
        lines.append(f"Axis from {facts['axis_min']:g} to {facts['axis_max']:g}")
    if dataset.split is not None:
        lines.append(f"Given split: {', '.join(facts['split'])}")
    lines.append(f"Fingerprint: {dataset.fingerprint}")
    yield Text.assemble((describe_dataset(facts), "bold"), "\n", "\n".join(lines), "\n")
    if dataset.classes:
        headers = ["Class", "Samples", "%", *([] if groups is None else ["Groups"])]
        rows = [[name, n, percent(n / len(dataset.X))] for name, n in dataset.classes.items()]
        if groups is not None:
            rows = [[*r, len(np.unique(groups[dataset.labels == r[0]]))] for r in rows]
        yield table(headers, rows, numeric=headers[1:])
