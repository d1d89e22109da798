"""Fitted state as JSON, with its arrays and foreign objects beside it in a zip archive.

Every JSON object has one key, which says what it stands for.
"""

import dataclasses
import math
from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator

from leafboard.modelfile import foreign
from leafboard_classifiers import STORED_NAMES


class Encoder:
    """Call it for a value's JSON. `plug_ins` gathers what loading will have to trust."""

    def __init__(self, archive: ZipFile) -> None:
        self.plug_ins: dict[str, str] = {}
        self._archive = archive
        self._arrays: dict[int, tuple[str, Any]] = {}

    def __call__(self, value: Any) -> Any:
        value = value.item() if isinstance(value, np.generic) else value
        kind = type(value)
        if kind is float and not math.isfinite(value):
            return {"float": str(value)}
        if value is None or kind in (bool, int, float, str):
            return value
        if kind is list:
            return [self(item) for item in value]
        if kind is tuple:
            return {"tuple": self(list(value))}
        if kind is dict:
            return {"dict": [self(list(pair)) for pair in value.items()]}
        if kind is np.ndarray and not value.dtype.hasobject:
            return {"array": self._array(value)}
        if kind in (sparse.csr_array, sparse.csr_matrix):
            return {"sparse": self([value.data, value.indices, value.indptr, list(value.shape)])}
        if STORED_NAMES.get(kind.__name__) == f"{kind.__module__}:{kind.__name__}":
            return {kind.__name__: self._own(value)}
        return {"skops": self._foreign(value)}

    def each(self, values: dict[str, Any]) -> dict[str, Any]:
        """The JSON of each value, under its name."""
        return {name: self(value) for name, value in values.items()}

    def _own(self, value: Any) -> dict[str, Any]:
        if isinstance(value, BaseEstimator):
            settings = value.get_params(deep=False)
            state = {name: part for name, part in vars(value).items() if name not in settings}
            return {"settings": self.each(settings), "state": self.each(state)}
        if dataclasses.is_dataclass(value):
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
            return {"settings": self.each(fields)}
        return {"settings": self.each(value._asdict())}

    def _array(self, array: Any) -> str:
        if id(array) not in self._arrays:
            name = f"arrays/{len(self._arrays)}.npy"
            self._arrays[id(array)] = name, array  # Held, so that no other array gets its id.
            with self._archive.open(name, "w", force_zip64=True) as file:
                np.lib.format.write_array(file, array, allow_pickle=False)
        return self._arrays[id(array)][0]

    def _foreign(self, value: Any) -> str:
        data, plug_ins = foreign.dumped(value)
        self.plug_ins |= plug_ins
        name = f"objects/{len(self._archive.filelist)}.skops"
        self._archive.writestr(name, data, ZIP_DEFLATED, compresslevel=1)
        return name


class Decoder:
    """Call it for the value of some JSON. `trusted` types may be built beside the allowed ones."""

    def __init__(self, archive: ZipFile, trusted: Sequence[str]) -> None:
        self._archive = archive
        self._trusted = trusted
        self._arrays: dict[str, Any] = {}

    def __call__(self, stored: Any) -> Any:
        if isinstance(stored, list):
            return [self(item) for item in stored]
        if not isinstance(stored, dict):
            return stored
        [(kind, content)] = stored.items()
        match kind:
            case "float":
                return float(content)
            case "tuple":
                return tuple(self(content))
            case "dict":
                return dict(self(content))
            case "array":
                return self._array(content)
            case "sparse":
                *layout, shape = self(content)
                matrix = sparse.csr_array(tuple(layout), shape=tuple(shape))
                matrix.check_format(full_check=True)
                return matrix
            case "skops":
                return foreign.restored(self._archive.read(content), self._trusted)
        return self._own(kind, content)

    def each(self, stored: dict[str, Any]) -> dict[str, Any]:
        """Each value, under its name."""
        return {name: self(value) for name, value in stored.items()}

    def _own(self, name: str, content: dict[str, Any]) -> Any:
        if name not in STORED_NAMES:
            raise ValueError(f'this leafboard has no "{name}"')
        value = resolve_name(STORED_NAMES[name])(**self.each(content["settings"]))
        if isinstance(value, BaseEstimator):
            vars(value).update(self.each(content["state"]))
        return value

    def _array(self, name: str) -> Any:
        if name not in self._arrays:
            with self._archive.open(name) as file:
                self._arrays[name] = np.lib.format.read_array(file, allow_pickle=False)
        return self._arrays[name]
