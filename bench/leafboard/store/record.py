"""The record that a trial leaves, and its file: NumPy arrays and JSON, with no pickle."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from leafboard.store.files import read_arrays, replacing
from leafboard_classifiers.arrays import Floats, Ints
from leafboard_classifiers.sources import Sources

Status = Literal["ok", "failed", "timeout", "skipped"]
Arrays = dict[str, NDArray[Any]]


@dataclass(frozen=True)
class Record:
    """What came of one trial.

    Attributes:
        notes: Why it is not ok, or what the classifier had to say.
        trained_on: The rows that the model was given, validation rows included.
        predicted: Class codes for the test rows, shape (rows,).
        scores: Shape (rows, classes), where the classifier has any.
        probabilities: Whether the scores are probabilities and not decision values.
        fit_s: Seconds in `fit`, less `compile_s`.
        peak_mb: The most memory that the worker process held, in MiB.
        explanation: On request, what the model looked at. For spectra and features, the "drops" in
            accuracy between "edges". For photographs, "heat" maps of the "shown" tests, which
            "cover" that share of each side, and the "embedded" tests on a "plane".
        sources: The user's code that its worker had run. Only the cache keeps these.
    """

    status: Status
    notes: list[str] = field(default_factory=list)
    trained_on: int | None = None
    predicted: Ints | None = None
    scores: Floats | None = None
    probabilities: bool = False
    fit_s: float | None = None
    compile_s: float | None = None
    predict_s: float | None = None
    peak_mb: float | None = None
    parameters: int | None = None
    diagnostics: dict[str, Any] = field(default_factory=dict)
    explanation: Arrays | None = None
    sources: Sources = field(default_factory=dict)

    def write(self, path: Path) -> None:
        """Store the record atomically."""
        arrays: dict[str, Any] = {k: v for k, v in vars(self).items() if isinstance(v, np.ndarray)}
        facts = {k: v for k, v in vars(self).items() if k not in (*arrays, "explanation")}
        if self.explanation is not None:
            arrays |= self.explanation
            facts["explanation"] = list(self.explanation)
        with replacing(path) as file:
            np.savez(file, facts=np.bytes_(json.dumps(facts)), **arrays)

    @classmethod
    def read(cls, path: Path) -> Self | None:
        """A stored record, or None where the file is missing or damaged."""
        arrays: dict[str, Any] | None = read_arrays(path)
        if arrays is None:
            return None
        try:
            facts = json.loads(arrays.pop("facts").item())
            if "explanation" in facts:
                facts["explanation"] = {name: arrays.pop(name) for name in facts["explanation"]}
        except KeyError:
            return None
        # Damage to the archive's index can hide an array.
        return cls(**facts, **arrays) if {"predicted", "scores"} <= {*facts, *arrays} else None


TOO_SLOW = Record("skipped", ["another fold reached the time limit"])
