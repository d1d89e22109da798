"""A run: everything that scoring and reporting need, and no sample's spectrum."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from leafboard.core.record import Record
from leafboard_datasets import Floats, Ints, Labels, Numbers

FORMAT_VERSION = 3


class Profile(NamedTuple):
    """Band positions (bands,), and each class's mean and standard deviation (classes, bands)."""

    axis: Floats
    mean: Floats
    sd: Floats


@dataclass(frozen=True, eq=False)
class Truth:
    """A dataset without its values.

    Attributes:
        facts: Its entry in `run.json`.
        y: Class codes, shape (samples,), into `classes`.
        samples: Each sample's position in its source.
        units: Equal for samples that share a group or are copies, and so are not independent.
        tests: The test rows of each (repeat, fold).
        files: Each photograph's name.
        features: The columns' names, where they lie on no axis.
        thumbnails: The photographs that got a Grad-CAM, shape (shown, side, side, 3).
        spectra: The profile after each preprocessing chain, and under "" before any.
    """

    facts: dict[str, Any]
    y: Ints
    samples: Ints
    units: Ints
    groups: Labels | None
    tests: dict[tuple[int, int], Ints]
    files: Labels | None = None
    features: Labels | None = None
    thumbnails: Numbers | None = None
    spectra: dict[str, Profile] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """What the leaderboard calls the dataset."""
        return str(self.facts["name"])

    @property
    def classes(self) -> list[str]:
        """The classes, in the order of their codes."""
        return list(self.facts["classes"])


@dataclass(frozen=True, eq=False)
class Run:
    """A study's results.

    Attributes:
        manifest: The content of `run.json`. Its "rows" list each dataset and candidate with the
            keys of their trials, in the order of that dataset's `tests`.
        records: The record for each trial's key, so far.
    """

    manifest: dict[str, Any]
    truths: dict[str, Truth]
    records: dict[str, Record]


def migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """The content of a `run.json` of any format, with what later formats added."""
    if manifest["format_version"] < 3:
        manifest["study"]["safeguards"], manifest["notes"] = False, []
        manifest["study"]["tune"] = [False]
        for row in manifest["rows"]:
            row |= {"tune": False, "tunes_itself": False}
        nothing = {"near_copies_together": False, "screened": False, "outer_unit": None}
        none = dict.fromkeys(["flipped", "ruined_scans", "classes_of_one_unit"], ())
        for facts in manifest["datasets"]:
            facts |= {"grouped_by": None, "audit": nothing | none | facts["audit"]}
    return manifest
