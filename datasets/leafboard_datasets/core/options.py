"""The options that say how a dataset is read. `declarations` explains their form."""

import os
from collections.abc import Collection, Mapping, Sequence
from numbers import Integral, Real
from pathlib import Path
from types import SimpleNamespace
from typing import Annotated, Any, Self, TypedDict

from leafboard_datasets.core.declarations import Option, declared
from leafboard_datasets.core.errors import DataError

File = str | os.PathLike[str] | None
Column = str | Collection[Any] | None
"""A column's name, one value for each row, or None for the default."""

_SIDE = (
    lambda side: isinstance(side, Integral) and int(side) > 0,
    "the side of a square in pixels, from 1",
)
_LAYOUT = (lambda name: name in ("rows", "columns", "long"), "rows, columns or long")
_NDVI = (
    lambda least: isinstance(least, Real) and -1 <= float(least) <= 1,
    "an NDVI from -1 to 1, such as 0.4",
)


class RoleOptions(TypedDict, total=False):
    """What is known of each sample. From Python, a column may also be one value for each row."""

    label: Annotated[Column, Option("COL", stored=Any)]
    """The column of classes, or a second table: labels.csv or labels.csv:COL. Default: "label"."""
    group: Annotated[Column, Option("COL,COL", stored=Any)]
    """The plant, leaf or field, which no split may cut; or "none". Default: as the data shows."""
    split: Annotated[Column, Option("COL", stored=Any)]
    """A column of train and test, or of folds; or "none". Default: "split"."""
    classes: Annotated[Sequence[Any] | None, Option("A,B", commas=True, stored=str)]
    """Keep only these classes."""
    safeguards: Annotated[bool | None, Option("", default=True)]
    """Find the group from the data, and keep ruined scans out of training."""


class FileOptions(TypedDict, total=False):
    """Where in a file the spectra are."""

    bands: Annotated[str | None, Option("FIRST:LAST")]
    """The first and last band columns, as 400:1000."""
    sheet: Annotated[str | None, Option("NAME")]
    """The sheet of a workbook, or the array of a file, that holds the spectra."""
    layout: Annotated[str | None, Option("rows|columns|long", valid=_LAYOUT)]
    """A spectrum in each row or column, or one value in each row. Default: as the data shows."""


class CubeOptions(TypedDict, total=False):
    """How samples are taken from a cube. Any other source refuses these."""

    mask: Annotated[File, Option("FILE", path=True)]
    """A cube's mask of classes. Only the pixels that it marks are used."""
    white: Annotated[File, Option("FILE", path=True)]
    """A cube's white reference, which calibrates it to reflectance."""
    dark: Annotated[File, Option("FILE", path=True)]
    """A cube's dark reference."""
    patch: Annotated[int | None, Option("N", valid=_SIDE)]
    """Average a cube over squares of this many pixels a side."""
    vegetation: Annotated[float | None, Option("NDVI", valid=_NDVI)]
    """Keep a cube's pixels from this NDVI up."""


class SourceOptions(FileOptions, CubeOptions):
    """The options that also apply to data without labels."""


class ReadingOptions(RoleOptions, SourceOptions):
    """All the options of `load`."""


class Reading(SimpleNamespace):
    """The checked value of each of the `ReadingOptions`, as an attribute."""

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        """Those that are given, and the defaults of the rest."""
        values = {name: option.default for name, option in declared(ReadingOptions).items()}
        for name, option in declared(ReadingOptions).items():
            if (value := given.get(name)) is None or (option.path and not value):
                continue
            if option.valid and not option.valid[0](value):
                raise DataError(f"--{name} is {option.valid[1]}, not {value!r}.")
            values[name] = Path(value).expanduser() if option.path else value
        return cls(**values)

    def but(self, **changes: Any) -> Self:
        """The same, with some changed."""
        return type(self)(**vars(self) | changes)

    @property
    def columns(self) -> dict[str, str]:
        """The label, group and split, where those are given by name."""
        roles = {"label": self.label, "group": self.group, "split": self.split}
        return {role: name for role, name in roles.items() if isinstance(name, str)}

    def refuse_unused(self, source: str, has_sheets: bool = False, is_cube: bool = False) -> None:
        """Refuse the options that were given for a source that has no use for them."""
        if self.sheet is not None and not has_sheets:
            raise DataError(f"--sheet is for workbooks, .npz and .mat files, and {source} is none.")
        for name in () if is_cube else declared(CubeOptions):
            if getattr(self, name) != declared(CubeOptions)[name].default:
                raise DataError(f"--{name} is for cubes, and {source} is not one. Leave it out.")
