"""The record that a trial leaves."""

from dataclasses import dataclass, field
from typing import Any, Literal

from numpy.typing import NDArray

from leafboard_classifiers import Sources
from leafboard_datasets import Floats, Ints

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


TOO_SLOW = Record("skipped", ["another fold reached the time limit"])
