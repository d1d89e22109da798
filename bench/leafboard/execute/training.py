"""Training a candidate, for a trial or for `fit`; and the rest of a trial: predict and time."""

import json
import pickle
import random
import time
import warnings
from typing import Any

import numpy as np

from leafboard.audit.ruined_scans import scan_faults
from leafboard.core.errors import describe
from leafboard.core.record import Record
from leafboard.core.trial import Samples, Task
from leafboard_classifiers import CandidateModel, subsample
from leafboard_datasets import Floats, Ints, Labels


def unpack(task: Task) -> CandidateModel:
    """The task's unfitted model, with everything that it needs imported."""
    model: CandidateModel = pickle.loads(task.pickled)
    model.import_heavy_modules()
    return model


def sound_rows(samples: Samples, rows: Ints) -> Ints:
    """These training rows without their ruined scans, which are judged by them alone."""
    return rows[scan_faults(samples.X[rows], samples.y[rows]) == 0] if samples.screen else rows


def train(
    model: CandidateModel, samples: Samples, rows: Ints, seed: int, validation: Ints | None = None
) -> float:
    """Fit the model on a copy of these rows, since it may work in place. Returns the seconds."""
    model.random_state, model.axis = seed, samples.axis
    # For plug-ins that draw from the global generators.
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002
    X, y = samples.X[rows], samples.classes[samples.y[rows]]
    groups = None if samples.groups is None else samples.groups[rows]
    start = time.perf_counter()
    model.fit(X, y, groups, None if validation is None else np.isin(rows, validation))
    return time.perf_counter() - start


def perform(model: CandidateModel, task: Task, samples: Samples) -> Record:
    """Train the task's model on rows other than the test rows, and predict those."""
    fold, rows = task.fold, _training_rows(task, samples)
    if fold.reserved and fold.validation is not None and not model.uses_validation:
        rows = np.setdiff1d(rows, fold.validation)
    offered, rows = len(rows), sound_rows(samples, rows)
    with warnings.catch_warnings(record=True) as caught:
        # JAX compiles afresh when its cache is full, half written or read-only.
        warnings.filterwarnings("ignore", ".* persistent compilation cache")
        fit_s, fitted = train(model, samples, rows, task.seed, fold.validation), time.perf_counter()
        predicted = model.predict(samples.X[task.fold.test])
        predict_s = time.perf_counter() - fitted
        scores, probabilities = model.class_scores(samples.X[task.fold.test])

    diagnostics = json.loads(json.dumps(model.diagnostics(), default=_as_json))
    notes = [*diagnostics.pop("notes", []), *(describe(warning.message) for warning in caught)]
    if offered < 0.97 * (task.training["train_size"] or 0) * len(samples.y):
        notes.append("the training fold is smaller than its train_size")
    if scores is not None and not np.isfinite(scores).all():
        scores = None
        notes.append("gave scores that are not finite, so it has no AUC")
    compile_s = _number(diagnostics, "compile_s")
    return Record(
        status="ok",
        notes=list(dict.fromkeys(notes)),
        trained_on=len(rows),
        predicted=_codes(predicted, samples.classes),
        scores=None if scores is None else _in_class_order(scores, model.classes_, samples.classes),
        probabilities=probabilities,
        fit_s=fit_s - (compile_s or 0),
        compile_s=compile_s,
        predict_s=predict_s,
        parameters=_number(diagnostics, "parameters"),
        diagnostics=diagnostics,
    )


def _number(diagnostics: dict[str, Any], name: str) -> Any:
    """Take a number out. A plug-in may mean something else by the name, which then stays."""
    is_number = isinstance(diagnostics.get(name), int | float | None)
    return diagnostics.pop(name, None) if is_number else None


def _training_rows(task: Task, samples: Samples) -> Ints:
    rows = np.delete(np.arange(len(samples.y)), task.fold.test)
    if (size := task.training["train_size"]) is None:
        return rows
    given = rows[:0] if task.fold.validation is None else task.fold.validation
    rows = np.setdiff1d(rows, given)
    groups = None if samples.groups is None else samples.groups[rows]
    share = size * len(samples.y) / len(rows)
    kept = subsample(samples.y[rows], groups, share, np.random.default_rng(task.seed))
    return np.union1d(rows[kept], given)


def _codes(labels: Labels, classes: Labels) -> Ints:
    code = {label: index for index, label in enumerate(classes.tolist())}
    if strays := [label for label in labels.tolist() if label not in code]:
        raise ValueError(f"it gave the label {strays[0]!r}, which is not a class of this data")
    return np.array([code[label] for label in labels.tolist()], dtype=np.int32)


def _in_class_order(scores: Floats, own_order: Labels, classes: Labels) -> Floats:
    if not scores.shape[1:] == own_order.shape == classes.shape:
        raise ValueError(f"it gave scores of shape {scores.shape} for {len(classes)} classes")
    return scores[:, np.argsort(_codes(own_order, classes))]


def _as_json(value: Any) -> Any:
    return value.tolist() if hasattr(value, "tolist") else str(value)
