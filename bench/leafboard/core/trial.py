"""A trial, which is one candidate on one fold of one dataset; and what names it."""

import hashlib
import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from leafboard.core.options import AUTO, TRAINING
from leafboard.core.portable import relative
from leafboard_classifiers import BUILT_IN, Backbone, Entry, Input, with_file_moved
from leafboard_datasets import Dataset, Floats, Ints, Labels


@dataclass(frozen=True)
class Candidate:
    """A classifier with its settings and its training options, ready to travel to a worker.

    Attributes:
        training: Its value of each option in `TRAINING`, as JSON. A chain is its text.
        source: The text that named it, or None if it or a step was given as an object.
        changed: The settings that the study changed, as Python literals.
        settings: All its settings, as JSON values.
        steps: Its unfitted preprocessing.
        input: What its classifier takes.
        backbone: For photographs, the network that makes that input.
        digest: Covers its settings and code, where those can be pinned down.
    """

    name: str
    entry: Entry
    training: dict[str, Any]
    source: str | None
    changed: dict[str, str]
    settings: dict[str, Any]
    steps: list[Any]
    input: Input
    backbone: Backbone | None
    pickled: bytes
    digest: str | None

    @property
    def origin(self) -> str:
        """Its source, with a file's path in one spelling."""
        return with_file_moved(self.source or "", relative)

    @property
    def built_in(self) -> bool:
        """Whether all its code is ours."""
        return any(self.source == entry.name for entry in BUILT_IN)

    def described(self) -> dict[str, Any]:
        """What a run's folder keeps of it."""
        return {
            "candidate": self.name,
            "model": self.entry.name,
            "family": self.entry.family,
            **self.training,
            "tunes_itself": self.entry.tunes_itself,
            "settings": self.settings,
            "digest": self.digest,
            "source": self.source,
            "set": self.changed,
        }


def is_tuned(row: dict[str, Any]) -> bool:
    """Whether a `described` candidate has its settings or its input chosen in each fold."""
    return bool(row["tune"]) or given_chain(row["preprocess"]) != row["preprocess"]


def given_chain(chain: str) -> str:
    """A candidate's chain without the steps that it leaves to tuning."""
    return "" if chain == AUTO else chain.removesuffix(f",{AUTO}")


def traits(row: dict[str, Any]) -> dict[str, str]:
    """The training options and settings of a `described` candidate, as text."""
    values = {name: row.get(name, default) for name, default in TRAINING.items()} | row["settings"]
    return {name: "none" if value in (None, "") else str(value) for name, value in values.items()}


@dataclass(frozen=True)
class Fold:
    """Rows to test, and rows that are meant for validation. The rest train.

    A model that needs no validation trains on those rows too, unless they are `reserved`.
    """

    repeat: int
    number: int
    test: Ints
    validation: Ints | None = None
    reserved: bool = False

    @cached_property
    def digest(self) -> str:
        """Covers every field."""
        return _digest([getattr(self, field.name) for field in fields(self)])


class Samples(NamedTuple):
    """A dataset as arrays: values (rows, bands), class codes (rows,), and each code's label.

    Attributes:
        fingerprint: Covers all the rest, but for the `form`.
        screen: Whether ruined scans are kept out of training.
        form: What `X` holds, if not the dataset's own values: features, maps or images.
    """

    fingerprint: str
    X: Floats
    y: Ints
    classes: Labels
    groups: Labels | None
    axis: Floats | None
    screen: bool = False
    form: str = ""

    @property
    def name(self) -> str:
        """Equal only for the same arrays."""
        return f"{self.fingerprint} {self.form}"


class Task(NamedTuple):
    """What a worker needs of a trial, beside the samples. A `plug_in` has its code recorded."""

    pickled: bytes
    fold: Fold
    seed: int
    training: dict[str, Any]
    explain: bool
    plug_in: bool


@dataclass(frozen=True, eq=False)
class Trial:
    """One candidate on one fold of one dataset."""

    dataset: Dataset
    samples: Samples
    candidate: Candidate
    fold: Fold
    seed: int
    explain: bool = False

    @property
    def row(self) -> tuple[str, str]:
        """The dataset and candidate of its leaderboard row."""
        return self.dataset.name, self.candidate.name

    @property
    def cost(self) -> float:
        """A guess at its length, only for ordering trials."""
        values = len(self.samples.y) * (self.dataset.X.shape[1] or 1)
        return float(self.candidate.entry.cost * values * (1 + self.candidate.training["augment"]))

    @property
    def task(self) -> Task:
        """What travels to the worker."""
        own = self.candidate
        return Task(own.pickled, self.fold, self.seed, own.training, self.explain, not own.built_in)

    @cached_property
    def key(self) -> str:
        """Names it in a run's folder, whatever the code."""
        return self._key(*self.row, self.candidate.origin, self.candidate.settings)[:24]

    @property
    def cache_key(self) -> str | None:
        """Names it in the cache, whatever it is called; if its code can be pinned down."""
        return self.candidate.digest and self._key(self.candidate.digest)

    def _key(self, *model: Any) -> str:
        # Without the defaults, so that a new option changes no key of a study that leaves it out.
        options = self.candidate.training
        chosen = {name: value for name, value in options.items() if value != TRAINING[name]}
        return _digest([model, chosen, self.samples.fingerprint, self.fold.digest, self.seed])


def _digest(values: Any) -> str:
    return hashlib.sha256(json.dumps(values, default=np.ndarray.tolist).encode()).hexdigest()
