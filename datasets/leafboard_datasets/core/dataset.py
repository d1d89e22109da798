"""The frozen Dataset that every loader returns."""

import hashlib
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.arrays import Floats


@dataclass(frozen=True, eq=False)
class Grouping:
    """How a dataset came by its groups, or by having none.

    Attributes:
        title: What the groups are, such as a column's name in quotes.
        named: Whether the user chose them, or chose to have none.
        doubtful: Whether they may only number replicates, so that runs of rows could do better.
        single: Classes that lie in one such unit, and whose samples are therefore each a group.
        outer_title: A unit that the groups cut through.
        outer: Each sample's value of that unit.
    """

    title: str | None = None
    named: bool = False
    doubtful: bool = False
    single: tuple[str, ...] = ()
    outer_title: str | None = None
    outer: NDArray[np.str_] | None = None

    def of_rows(self, kept: NDArray[np.bool_]) -> Grouping:
        """The same for some of the samples."""
        return self if self.outer is None else replace(self, outer=self.outer[kept])


@dataclass(frozen=True, eq=False)
class Dataset:
    """Samples, and what is known about each.

    Attributes:
        name: What the leaderboard calls it.
        X: Finite values, shape (samples, bands). Photographs have no bands.
        samples: Each sample's position in its source, from 0. Leaving rows out keeps the numbers.
            For a cube it is row * columns + column, of the pixel or of a patch's first one.
        labels: Each sample's class, as text. None for unlabelled data.
        groups: The unit (a plant, a field) that each sample came from, as text.
        split: A given split: all of "train", "validation" and "test", or all fold numbers.
        axis: Each band's position, ascending. None for named features with no axis.
        notes: What the loader took, left out or repaired, a sentence each.
        features: The columns' names, where they lie on no axis.
        source_axis: The axis in the order of the source's columns.
        photos: Each sample's `Photo`, whose pixels `np.asarray` reads from its file.
        grouping: How the groups were chosen.
        places: Where the user finds each sample: its row's number, or its file.
        place_word: What goes before that, such as "row".
        unit: Of the axis, where the source gives it: "nm", "1/cm", "micrometers" or its own word.
    """

    name: str
    X: Floats
    samples: NDArray[np.int64]
    labels: NDArray[np.str_] | None = None
    groups: NDArray[np.str_] | None = None
    split: NDArray[np.str_] | None = None
    axis: Floats | None = None
    notes: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    photos: NDArray[np.object_] | None = None
    source_axis: Floats | None = None
    grouping: Grouping = field(default_factory=Grouping)
    places: NDArray[Any] | None = None
    place_word: str = "sample"
    unit: str | None = None

    def place(self, row: int) -> str:
        """Where the user finds a sample, for a message."""
        places = self.samples if self.places is None else self.places
        return f"{self.place_word} {places[row]}".lstrip()

    @property
    def values(self) -> NDArray[Any]:
        """Each sample's `Photo` if it is one, else its row of `X`."""
        return self.X if self.photos is None else self.photos

    @property
    def files(self) -> NDArray[np.str_] | None:
        """Each photograph's name."""
        return None if self.photos is None else np.array([photo.name for photo in self.photos])

    @cached_property
    def classes(self) -> dict[str, int]:
        """The number of samples in each class, in natural order: day2 before day10."""
        if self.labels is None:
            return {}
        names, counts = np.unique(self.labels, return_counts=True)
        count_of = dict(zip(names.tolist(), counts.tolist(), strict=True))
        return {name: count_of[name] for name in naturally_sorted(count_of)}

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the content, the same whatever the file's name or a table's format."""
        parts = (self.labels, self.groups, self.split, self.axis)
        described = [self.X.shape, *(None if part is None else part.tolist() for part in parts)]
        digest = hashlib.sha256(json.dumps(described).encode())
        if self.photos is None:
            digest.update(np.ascontiguousarray(self.X, dtype="<f8").data)
        else:
            digest.update("".join(photo.identity for photo in self.photos).encode())
        return digest.hexdigest()[:32]

    def summary(self) -> dict[str, Any]:
        """Its size, classes and fingerprint, as JSON values."""
        return {
            "name": self.name,
            "samples": len(self.X),
            "bands": self.X.shape[1] if self.photos is None else None,
            "photographs": self.photos is not None,
            "axis_min": None if self.axis is None else float(self.axis.min()),
            "axis_max": None if self.axis is None else float(self.axis.max()),
            "axis_unit": self.unit,
            "classes": self.classes,
            "groups": None if self.groups is None else len(np.unique(self.groups)),
            "split": None if self.split is None else naturally_sorted(set(self.split.tolist())),
            "fingerprint": self.fingerprint,
        }


def naturally_sorted(names: Iterable[str]) -> list[str]:
    """Sort text as people do, with runs of digits compared as numbers."""

    def key(name: str) -> tuple[list[str | int], str]:
        parts = re.split(r"(\d+)", name)
        return [int(part) if i % 2 else part for i, part in enumerate(parts)], name

    return sorted(names, key=key)
