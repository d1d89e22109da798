"""The baseline file: a study, its folds, and the accuracy to hold."""

import json
import re
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, create_model

from leafboard.core.errors import StudyError
from leafboard.core.metrics import METRIC_NAMES, MetricName
from leafboard.core.options import PATHS, TRAINING, StudyOptions
from leafboard.core.portable import relative
from leafboard.gate.tolerance import detectable
from leafboard.store.files import replacing
from leafboard_classifiers import with_file_moved
from leafboard_datasets import BUILT_IN, declared, with_label_file_moved

FORMAT_VERSION = 2


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, serialize_by_alias=True)


class HeldDataset(_Part):
    """Where a dataset is and what it held.

    `folds` has a line for each repeat, with the fold that tests each group (each row, where the
    data names none) in their order of appearance, or 0. A given split is part of the data, and has
    none; nor has a fixed test set, whose folds follow from the seed.
    """

    source: str
    fingerprint: str
    folds: list[str] | None


_training: dict[str, Any] = {
    name: (declared(StudyOptions)[name].stored or str, default)
    for name, default in TRAINING.items()
}
HeldCandidate: Any = create_model(
    "HeldCandidate", __base__=_Part, model=str, settings=dict[str, str], **_training
)
"""What `--models` calls a candidate, what `--set` changed (as literals), and its options."""


class HeldScore(_Part):
    """A candidate's CCR, ranking metric, or recall of one class: its mean and spread over seeds."""

    dataset: str
    candidate: str
    recall_of: str | None
    metric: MetricName = Field("ccr", exclude_if=lambda metric: metric == "ccr")
    tests: int = Field(ge=1)
    value: float
    spread: float = Field(ge=0)
    tolerance: float = Field(ge=0)

    @property
    def name(self) -> str:
        """What reports call it."""
        if self.recall_of is None:
            return METRIC_NAMES[self.metric]
        return f'recall of "{self.recall_of}"'

    @property
    def key(self) -> tuple[MetricName, str | None]:
        """Tells it from the other scores of its candidate."""
        return self.metric, self.recall_of

    def detects(self, seeds: int) -> float:
        """The smallest drop that is caught reliably."""
        return detectable(self.tolerance, self.spread, seeds, self.tests)


class Baseline(_Part):
    """The content of a baseline file. Paths are relative to the file."""

    format: Literal["leafboard baseline"]
    format_version: int
    study: dict[str, Any]
    seeds: int = Field(ge=2)
    tolerance: float | None = Field(ge=0, le=1)
    models: dict[str, HeldCandidate] = Field(min_length=1)
    datasets: dict[str, HeldDataset] = Field(min_length=1)
    scores: list[HeldScore] = Field(alias="figures")

    @classmethod
    def read(cls, path: Path) -> Self:
        """A checked baseline, with its paths made usable from the working directory."""
        path = path.expanduser()
        try:
            content = json.loads(path.read_bytes())
            if content["format_version"] > FORMAT_VERSION:
                raise StudyError(f"{path} was written by a newer leafboard. Upgrade to open it.")
            baseline = cls.model_validate(content)
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"]))
            raise StudyError(
                f"{path} is not a baseline: {where}: {error.errors()[0]['msg']}."
            ) from None
        except (json.JSONDecodeError, UnicodeDecodeError, KeyError, TypeError) as error:
            raise StudyError(f"{path} is not a file from `leafboard baseline`: {error}.") from None
        if not baseline.scores:
            raise StudyError(f"{path} holds no scores, so it would pass anything.")
        if baseline.format_version < 2:
            # Its scores were measured with neither.
            for held in baseline.models.values():
                held.tune = False
            baseline.study["safeguards"], baseline.format_version = False, FORMAT_VERSION
        return baseline.moved(path.parent, Path())

    def write(self, path: Path) -> None:
        """Save it, with each score on a line of its own for review."""
        text = self.moved(Path(), path.parent).model_dump_json(indent=2)
        text = re.sub(r'\{\n *"dataset".*?\n *\}', _one_line, text, flags=re.DOTALL)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            file.write(f"{text}\n".encode())

    def moved(self, origin: Path, destination: Path) -> Self:
        """The same, with paths that were relative to `origin` relative to `destination`."""

        def move(path: str) -> str:
            whole = origin.resolve() / Path(path).expanduser()
            moved = Path(relative(whole, destination.resolve())).as_posix()
            return f"./{moved}" if moved in BUILT_IN else moved

        copy = self.model_copy(deep=True)
        copy.study |= {name: move(self.study[name]) for name in PATHS if name in self.study}
        if "label" in copy.study:
            copy.study["label"] = with_label_file_moved(copy.study["label"], move)
        for dataset in copy.datasets.values():
            dataset.source = dataset.source if dataset.source in BUILT_IN else move(dataset.source)
        for held in copy.models.values():
            held.model = with_file_moved(held.model, move)
        return copy


def _one_line(match: re.Match[str]) -> str:
    return re.sub(r"\n *", " ", match[0])
