"""Gather a model's answers, block by block, into one table."""

from typing import Any

import numpy as np
import pandas as pd

from leafboard.modelfile.trained import Trained
from leafboard.predict.conversion import Conversion
from leafboard_datasets import Floats, Ints

_OWN_COLUMNS = ("predicted", "far", "distance", "note")
NOTES = (LEFT_OUT, FILLED, SPARSE, UNRELIABLE) = (
    "left out by the mask or by NDVI",
    "empty cells were filled",
    "too many empty cells",
    "its class depends on its empty cells",
)
_CELLS_AT_ONCE = 1_000_000


class Tally:
    """A row for each of `count` samples. One that is never added counts as left out."""

    def __init__(self, trained: Trained, count: int, dtype: type = np.float64) -> None:
        self._trained = trained
        self.columns = [*_OWN_COLUMNS, *(f"score_{name}" for name in trained.classes.tolist())]
        self._codes = np.full(count, -1, np.int32)
        self._notes = np.full(count, NOTES.index(LEFT_OUT), np.int8)
        self._distances: Floats = np.full(count, np.nan, dtype)
        self._scores: Floats = np.full((len(trained.classes), count), np.nan, dtype)

    def add_values(self, rows: Ints, values: Floats, conversion: Conversion) -> None:
        """Classify these rows, from their values (rows, bands) as the data has them."""
        step = max(_CELLS_AT_ONCE // values.shape[1], 1)
        for start in range(0, len(rows), step):
            block = rows[start : start + step]
            X, gaps, sparse = conversion.match.apply(values[start : start + step])
            self._notes[block[sparse]] = NOTES.index(SPARSE)
            if not len(X):
                continue
            usable, filled = block[~sparse], gaps.any(axis=1)
            patched = X[filled]  # A copy, since a plug-in may work in place.
            self.add(usable, X, self._trained.domain.distance(X))
            if len(rows_filled := usable[filled]):
                self._notes[rows_filled] = NOTES.index(FILLED)
                reliable = conversion.reliable(patched, gaps[filled], self._codes[rows_filled])
                self._withdraw(rows_filled[~reliable])

    def _withdraw(self, rows: Ints) -> None:
        self._codes[rows], self._notes[rows] = -1, NOTES.index(UNRELIABLE)
        self._distances[rows] = self._scores[:, rows] = np.nan

    def add(self, rows: Ints, inputs: Any, distances: Floats) -> None:
        """Classify these rows, from what the model takes."""
        self._codes[rows], scores = self._trained.answer(inputs)
        self._distances[rows], self._notes[rows] = distances, -1
        if scores is not None:
            self._scores[:, rows] = scores.T

    def table(self, facts: dict[str, Any]) -> pd.DataFrame:
        """The columns of `facts`, then the answers."""
        classes = pd.Index(self._trained.classes.tolist())
        own = (
            pd.Categorical.from_codes(self._codes, categories=classes),
            pd.arrays.BooleanArray(self._distances > 1, self._codes < 0),
            self._distances,
            pd.Categorical.from_codes(self._notes, categories=pd.Index(NOTES)),
        )
        answers = dict(zip(self.columns, (*own, *self._scores), strict=True))
        return pd.DataFrame(facts | answers, copy=False)
