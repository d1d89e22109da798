"""A study: what to compare, on what, and how. And the options that never change its results."""

import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    create_model,
    model_validator,
)

from leafboard.core.errors import StudyError
from leafboard.core.metrics import MetricName
from leafboard.core.options import FOLDED, RunOptions, StudyOptions
from leafboard_datasets import Dataset, ReadingOptions, declared, load, suggestion

_OBJECTS = ("data", "models", "label", "group", "split")


def comma_list(value: Any) -> Any:
    """Let "a,b", or an array, a set or any other iterable, stand for ["a", "b"]."""
    if isinstance(value, str):
        return [part.strip() for part in value.split(",") if part.strip()]
    if hasattr(value, "tolist"):
        return value.tolist()
    return list(value) if isinstance(value, Iterable) and not isinstance(value, Mapping) else value


def _grid(value: Any) -> Any:
    """Let one value stand for a list of it."""
    return list(value) if isinstance(value, list | tuple | range) else [value]


type OneOrMore[T] = Annotated[list[T], BeforeValidator(_grid), Field(min_length=1)]
type Commas[T] = Annotated[
    list[T], BeforeValidator(lambda value: _grid(comma_list(value))), Field(min_length=1)
]
UserPath = Annotated[Path, AfterValidator(Path.expanduser)]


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
        if fault["type"] == "too_short":
            raise StudyError(f"{name} is empty. Give at least one, or leave it out.")
        if fault["type"] == "value_error":
            raise StudyError(str(fault["ctx"]["error"]))
        reason = fault["msg"].replace("Input", "it", 1)
        raise StudyError(f"{name} cannot be {fault['input']!r}: {reason}.")


def _checked(kind: type) -> Any:
    """A subclass of `Checked` with a field for each declared option."""
    fields: dict[str, Any] = {}
    for name, option in declared(kind).items():
        stored: Any = UserPath if option.path else option.stored or option.type
        default = [option.default] if option.per_candidate else option.default
        if option.commas or option.per_candidate:
            stored = Commas[stored] if option.commas else OneOrMore[stored]
        fields[name] = (stored if default is not None else stored | None, default)
    return create_model(kind.__name__, __base__=Checked, **fields)


_RunOptions: Any = _checked(RunOptions)
_StudyOptions: Any = _checked(StudyOptions)


class Options(_RunOptions):
    """How a study is run: the `RunOptions`, checked."""


class Study(_StudyOptions):
    """Some data and the `StudyOptions`, checked. An option that is `per_candidate` is a list.

    Attributes:
        file_settings: A study file's `settings`.
        optional_settings: The same, where other models were asked for than the file's.
    """

    data: OneOrMore[Any]
    merge: dict[str, Commas[str]] = Field({})
    rank_by: MetricName = "ccr"
    optional_settings: dict[str, dict[str, Any]] = Field({})
    file_settings: dict[str, dict[str, Any]] = Field({})

    def load(self, source: Any, labelled: bool = True) -> Dataset:
        """The dataset at `source`, read this way."""
        options = {name: getattr(self, name) for name in declared(ReadingOptions)}
        return load(source, labelled=labelled, **options)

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
        described: dict[str, Any] = self.model_dump(
            mode="json",
            exclude={"settings", "optional_settings", "file_settings", "preprocess", *_OBJECTS},
        )
        described["chains"] = list(map(named, self.preprocess))
        described |= {name: named(getattr(self, name)) for name in _OBJECTS[2:]}
        return described | {name: list(map(named, getattr(self, name))) for name in _OBJECTS[:2]}


def merged_names(
    dataset: str, classes: Sequence[str], merge: Mapping[str, Sequence[str]]
) -> list[str]:
    """What each class is scored as. `merge` maps a new name to its members."""
    members = [member for names in merge.values() for member in names]
    for member in members:
        if member not in classes:
            raise StudyError(
                f'--merge: {dataset} has no class "{member}".{suggestion(member, classes)}'
            )
        if members.count(member) > 1:
            raise StudyError(f'--merge names "{member}" twice.')
    new_name = {member: name for name, names in merge.items() for member in names}
    names = [new_name.get(name, name) for name in classes]
    if len(set(names)) < 2:
        raise StudyError(f"--merge would leave {dataset} with only one class.")
    return names
