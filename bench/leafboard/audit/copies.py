"""A dataset's copies, whether it holds numbers or photographs."""

from functools import cached_property

import numpy as np

from leafboard.audit.identical import first_copies
from leafboard.audit.near import near_copies
from leafboard.audit.photographs import match_photos
from leafboard_classifiers import Ints
from leafboard_datasets import Dataset


class Copies:
    """The rows that repeat another.

    Attributes:
        identical: For each row, the first with the same values, or the same file.
        first: The same, counting a picture that was flipped, turned or saved again.
    """

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._shifted = dataset, None
        if dataset.photos is None:
            self.first = self.identical = first_copies(dataset.X)
        else:
            self.identical, self.first, self._shifted = match_photos(dataset.photos)

    @cached_property
    def near(self) -> Ints:
        """Pairs (pairs, 2) of rows that nearly do."""
        if self._shifted is not None:
            return self._shifted
        X, distinct = self._dataset.X, np.unique(self.first)
        X = X if len(distinct) == len(X) else X[distinct]
        return distinct[near_copies(X, spectra=self._dataset.axis is not None)]
