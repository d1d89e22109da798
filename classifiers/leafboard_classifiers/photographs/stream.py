"""Rows that are read when a batch needs them, so that memory does not grow with their number."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets import Floats, Ints

Items = NDArray[Any]
_CHUNK = 32


def as_items(X: Any) -> Items:
    """Any sequence of arrays, or of what `np.asarray` reads, in a form that masks can index."""
    return np.fromiter((X[row] for row in range(len(X))), object, len(X))


class Stream:
    """`read` of some items, where an array would give its rows."""

    def __init__(self, items: Items, read: Callable[[Items], Floats]) -> None:
        self._items, self._read = items, read

    def __len__(self) -> int:
        return len(self._items)

    def __getitem__(self, index: Ints) -> Floats:
        return self._read(self._items[index.ravel()])

    def chunks(self) -> Iterator[Floats]:
        """All the rows in order, a few at a time."""
        return (self._read(self._items[i : i + _CHUNK]) for i in range(0, len(self), _CHUNK))
