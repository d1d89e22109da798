"""One trial's work, as a worker does it: fit, predict and time."""

import json
import pickle
import random
import time
import warnings
from typing import Any, NamedTuple

import numpy as np

from leafboard.store.record import Record
from leafboard_classifiers.arrays import Floats, Ints, Labels
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.screening import scan_faults
from leafboard_classifiers.splits import subsample


class Samples(NamedTuple):
    """A dataset as arrays: values (rows, bands), class codes (rows,), and each code's label.

    For a model that takes feature maps or images, `X` is a sequence of those. With `screen`, ruined
    scans are not trained on. The fingerprint covers all of it.
    """

    fingerprint: str
    X: Floats
    y: Ints
    classes: Labels
    groups: Labels | None
    axis: Floats | None
    screen: bool = False

    def sound(self, rows: Ints) -> Ints:
        """These training rows without their ruined scans, which are judged by them alone."""
        return rows[scan_faults(self.X[rows], self.y[rows]) == 0] if self.screen else rows


class Task(NamedTuple):
    """A pickled model, the rows to test, any given validation rows, the seed and the train size.

    Where the validation rows are `reserved`, a model that needs none does not train on them.
    A `plug_in` has the code that it runs recorded.
    """

    pickled: bytes
    test: Ints
    validation: Ints | None
    seed: int
    train_size: float | None
    reserved: bool = False
    explain: bool = False
    plug_in: bool = False


def unpack(task: Task) -> CandidateModel:
    """The task's unfitted model, with everything that it needs imported."""
    model: CandidateModel = pickle.loads(task.pickled)
    model.import_heavy_modules()
    return model


def perform(model: CandidateModel, task: Task, samples: Samples) -> Record:
    """Train the task's model on rows other than the test rows, and predict those."""
    model.random_state, model.axis = task.seed, samples.axis
    seed_globals(task.seed)
    train = _training_rows(task, samples)
    if task.reserved and task.validation is not None and not model.uses_validation:
        train = np.setdiff1d(train, task.validation)
    offered, train = len(train), samples.sound(train)
    X, y = samples.X[train], samples.classes[samples.y[train]]
    groups = None if samples.groups is None else samples.groups[train]
    validation = None if task.validation is None else np.isin(train, task.validation)

    with warnings.catch_warnings(record=True) as caught:
        # JAX compiles afresh when its cache is full, half written or read-only.
        warnings.filterwarnings("ignore", ".* persistent compilation cache")
        start = time.perf_counter()
        model.fit(X, y, groups, validation)
        fitted = time.perf_counter()
        predicted = model.predict(samples.X[task.test])
        predict_s = time.perf_counter() - fitted
        scores, probabilities = model.class_scores(samples.X[task.test])

    diagnostics = json.loads(json.dumps(model.diagnostics(), default=_as_json))
    notes = [*diagnostics.pop("notes", []), *(describe(warning.message) for warning in caught)]
    if offered < 0.97 * (task.train_size or 0) * len(samples.y):
        notes.append("the training fold is smaller than its train_size")
    if scores is not None and not np.isfinite(scores).all():
        scores = None
        notes.append("gave scores that are not finite, so it has no AUC")
    compile_s = _number(diagnostics, "compile_s")
    return Record(
        status="ok",
        notes=list(dict.fromkeys(notes)),
        trained_on=len(train),
        predicted=_codes(predicted, samples.classes),
        scores=None if scores is None else _in_class_order(scores, model.classes_, samples.classes),
        probabilities=probabilities,
        fit_s=fitted - start - (compile_s or 0),
        compile_s=compile_s,
        predict_s=predict_s,
        parameters=_number(diagnostics, "parameters"),
        diagnostics=diagnostics,
    )


def seed_globals(seed: int) -> None:
    """For plug-ins that draw from the global generators."""
    random.seed(seed)
    np.random.seed(seed)  # noqa: NPY002


def describe(problem: BaseException | str) -> str:
    """An exception or warning as one short line."""
    text = " ".join(str(problem).split())
    text = text if len(text) <= 300 else f"{text[:300]}..."
    return f"{type(problem).__name__}: {text}".removesuffix(": ")


def _number(diagnostics: dict[str, Any], name: str) -> Any:
    """Take a number out. A plug-in may mean something else by the name, which then stays."""
    is_number = isinstance(diagnostics.get(name), int | float | None)
    return diagnostics.pop(name, None) if is_number else None


def _training_rows(task: Task, samples: Samples) -> Ints:
    rows = np.delete(np.arange(len(samples.y)), task.test)
    if task.train_size is None:
        return rows
    given = rows[:0] if task.validation is None else task.validation
    rows = np.setdiff1d(rows, given)
    groups = None if samples.groups is None else samples.groups[rows]
    share = task.train_size * len(samples.y) / len(rows)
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
