"""A study: what to compare, on what, and how. And the options that never change its results."""

import os
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, TypeVar

import numpy as np
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from leafboard.errors import StudyError
from leafboard_classifiers.splits import VALIDATION_SHARE
from leafboard_datasets import Dataset, load

Protocol = Literal["given", "kfold", "holdout", "fixed-test"]
PROTOCOLS: dict[Protocol, str] = {
    "given": "the data's own split column: train and test, or fold numbers",
    "kfold": "stratified k-fold, by group where there are groups",
    "holdout": "one stratified 70/30 split, by group where there are groups",
    "fixed-test": "one test set, given or 30%; k-fold on the rest gives training and validation",
}
FOLDED = ("kfold", "fixed-test")
Metric = Literal[
    "ccr", "recall", "specificity", "fp_rate", "precision", "f_score", "auc",
    "balanced_accuracy", "kappa", "mcc", "log_loss",
]  # fmt: skip
_OBJECTS = ("data", "models", "label", "group", "split")
LOWER_IS_BETTER = ("fp_rate", "log_loss")


def comma_list(value: Any) -> Any:
    """Let "a,b", or an array, stand for ["a", "b"]."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    return value.tolist() if isinstance(value, np.ndarray) else value


def _grid(value: Any) -> Any:
    """Let one value stand for a list of it."""
    return list(value) if isinstance(value, list | tuple | range) else [value]


T = TypeVar("T")
OneOrMore = Annotated[list[T], BeforeValidator(_grid), Field(min_length=1)]
Commas = Annotated[
    list[T], BeforeValidator(lambda value: _grid(comma_list(value))), Field(min_length=1)
]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]
Share = Annotated[float, Field(gt=0, le=1)]


class Checked(BaseModel):
    """Settings whose faults are reported as a one-line StudyError."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    @classmethod
    def of(cls, **values: Any) -> Self:
        """Validate `values`. Those that are None take their default."""
        try:
            return cls(**{name: value for name, value in values.items() if value is not None})
        except ValidationError as error:
            fault = error.errors()[0]
        name = ".".join(part for part in fault["loc"] if isinstance(part, str))
        if fault["type"] == "value_error":
            raise StudyError(str(fault["ctx"]["error"]))
        reason = fault["msg"].replace("Input", "it", 1)
        raise StudyError(f"{name} cannot be {fault['input']!r}: {reason}.")


class Reading(Checked):
    """How a dataset is read: the arguments of `leafboard_datasets.load`."""

    label: Any = None
    group: Any = None
    split: Any = None
    bands: str | None = None
    classes: Annotated[list[str] | None, BeforeValidator(comma_list)] = None
    sheet: str | None = None
    mask: Path | None = None
    white: Path | None = None
    dark: Path | None = None
    patch: int | None = None
    vegetation: float | None = None
    safeguards: bool = True

    def load(self, source: Any, labelled: bool = True) -> Dataset:
        """The dataset at `source`, read this way."""
        arguments = {name: getattr(self, name) for name in Reading.model_fields}
        return load(source, **arguments, labelled=labelled)


class Study(Reading):
    """Everything that decides a leaderboard. `leafboard.compare` describes each setting."""

    MOST_CANDIDATES: ClassVar = 500
    PATHS: ClassVar = ("mask", "white", "dark", "weights")

    data: OneOrMore[Any]
    models: Commas[Any] = ["quick"]
    settings: dict[str, dict[str, Any]] = {}
    optional_settings: dict[str, dict[str, Any]] = {}
    file_settings: dict[str, dict[str, Any]] = {}
    preprocess: OneOrMore[Any] = [""]
    augment: Commas[Annotated[int, Field(ge=0, le=100)]] = [0]
    validation: Commas[Annotated[float, Field(gt=0, lt=0.5)]] = [VALIDATION_SHARE]
    train_size: Commas[Share | None] = [None]
    backbone: Commas[str] | None = None
    weights: UserPath | None = None
    protocol: Protocol | None = None
    folds: int | None = Field(None, ge=2)
    repeats: int = Field(1, ge=1, le=1000)
    seed: int = Field(0, ge=0)
    merge: dict[str, Commas[str]] = {}
    rank_by: Metric = "ccr"

    @model_validator(mode="after")
    def _folds_need_kfold(self) -> Self:
        if self.folds is not None and self.protocol not in (None, *FOLDED):
            raise ValueError(
                f"--folds goes with --protocol kfold or fixed-test, not with {self.protocol}."
            )
        return self

    def described(self) -> dict[str, Any]:
        """The settings as JSON values. What was in memory appears as {"object": its type}."""

        def named(value: Any) -> Any:
            if isinstance(value, str | os.PathLike):
                return os.fspath(value)
            return None if value is None else {"object": type(value).__name__}

        # Each candidate's settings and preprocessing are described in its own row.
        described = self.model_dump(
            mode="json",
            exclude={"settings", "optional_settings", "file_settings", "preprocess", *_OBJECTS},
        )
        described |= {name: named(getattr(self, name)) for name in _OBJECTS[2:]}
        return described | {name: list(map(named, getattr(self, name))) for name in _OBJECTS[:2]}


class Options(Checked):
    """How a study is run."""

    jobs: int | None = Field(None, ge=1)
    timeout: float | None = Field(None, gt=0, le=1e9)
    scheduler: str | None = None
    cache: bool = True
    out: UserPath | None = None
    report: bool = True
    explain: bool = False
    progress: bool = True
