"""What a dataset's samples call for: which must stay together, and which look ruined."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from leafboard.audit.identical import first_copies, joined, units
from leafboard.audit.near import near_copies
from leafboard.audit.photographs import match_photos
from leafboard.audit.ruined_scans import scan_faults
from leafboard_datasets import Dataset, Ints, Labels, consecutive_runs

RUNS = "runs of consecutive samples"
_MOST_CUT_BY_SPLIT = 0.1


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


@dataclass(frozen=True, eq=False)
class Precautions:
    """Each is worked out when first asked for.

    Attributes:
        split: The given split, if it is in use.
        safeguards: Whether to act on more than the dataset's groups and its identical samples.
        fewest_units: How many must be left, as one for each fold.
    """

    dataset: Dataset
    split: Labels | None
    safeguards: bool
    fewest_units: int = 2

    @cached_property
    def copies(self) -> Copies:
        """The samples that repeat another."""
        return Copies(self.dataset)

    @cached_property
    def runs(self) -> Labels | None:
        """Each sample's run, where neighbours are alike and no group accounts for that."""
        return consecutive_runs(self.dataset)

    @cached_property
    def by_runs(self) -> bool:
        """Whether the runs are the groups. A given split that has shuffled them is obeyed."""
        if not self.safeguards or self.dataset.grouping.named or self.runs is None:
            return False
        return not self.split_cuts_runs

    @cached_property
    def split_cuts_runs(self) -> bool:
        """Whether the given split often parts neighbours."""
        if self.split is None or self.runs is None:
            return False
        cuts = (self.split[1:] != self.split[:-1])[self.runs[1:] == self.runs[:-1]]
        return bool(cuts.sum() > _MOST_CUT_BY_SPLIT * len(cuts))

    @cached_property
    def groups(self) -> Labels | None:
        """The dataset's groups, or its runs."""
        if self.runs is None or not self.by_runs:
            return self.dataset.groups
        if self.split is None:
            return self.runs
        return np.char.add(np.char.add(self.runs, " in "), self.split.astype(str))

    @cached_property
    def units(self) -> Ints:
        """For each row, the first that it may not be parted from."""
        return self._with_near_copies if self.near_copies_together else self._without

    @cached_property
    def near_copies_together(self) -> bool:
        """Whether they are kept on one side. They may not swallow the groups, or a class."""
        off = self.dataset.grouping.named and self.dataset.groups is None
        if off or not self.safeguards or self.dataset.labels is None:
            return False
        before, after = (len(np.unique(each)) for each in (self._without, self._with_near_copies))
        if after < min(before, self.fewest_units) or (
            self.groups is not None and 2 * after < before
        ):
            return False
        classes = (self.dataset.labels == name for name in self.dataset.classes)
        pairs = ((self._without[rows], self._with_near_copies[rows]) for rows in classes)
        return all(np.ptp(after) or not np.ptp(before) for before, after in pairs)

    @property
    def screens(self) -> bool:
        """Whether each training fold is screened for ruined scans."""
        return self.safeguards and self.dataset.axis is not None

    @cached_property
    def faults(self) -> Ints:
        """Each scan's fault among all the samples. It is only reported: training has its own."""
        X, labels = self.dataset.X, self.dataset.labels
        if self.dataset.axis is None:
            return np.zeros(len(X), dtype=int)
        return scan_faults(X, np.zeros(len(X)) if labels is None else labels)

    @cached_property
    def _without(self) -> Ints:
        return units(self.copies.first, self.groups)

    @cached_property
    def _with_near_copies(self) -> Ints:
        pairs, labels = self.copies.near, self.dataset.labels
        if self.groups is not None and labels is not None:
            # A pair of two classes can raise no score, and would chain whole fields together.
            pairs = pairs[labels[pairs[:, 0]] == labels[pairs[:, 1]]]
        return joined(self._without, pairs)
