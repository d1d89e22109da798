"""Spectra and named features, which a model takes as they are; and their bands' importance."""

from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from leafboard.core.record import Arrays
from leafboard.core.trial import Samples, Task
from leafboard_classifiers import CandidateModel, Input, segments
from leafboard_datasets import Floats, Ints, Labels

if TYPE_CHECKING:
    from leafboard.core.study import Options

WINDOWS = 24
_TESTS = 400

_CHECKS = 8


class Measurements:
    """Samples that are rows of numbers. `Photographs` overrides all of this."""

    explains_every_fold = True

    def inputs(self, values: Any, form: Input, options: Options, root: Path | None) -> Any:
        """`Dataset.values` in the `form` that a model takes. Any files go below `root`."""
        return values

    def explained(self, model: CandidateModel, task: Task, samples: Samples) -> Arrays:
        """What a fitted model looked at. `Record.explanation` describes the arrays."""
        edges, labels = window_edges(samples.X.shape[1], samples.axis), samples.classes[samples.y]
        drops = band_importance(model.predict, samples.X, labels, task.fold.test, edges, task.seed)
        return {"edges": edges, "drops": drops}

    def thumbnails(self, values: Any, y: Ints) -> NDArray[np.uint8] | None:
        """Pictures of those of these test samples that an explanation shows."""
        return None

    def vectors(self, model: CandidateModel, X: Any) -> Floats:
        """Inputs as rows of numbers, on which to measure distances."""
        return np.asarray(X)

    def checks(self, X: Any, y: Ints) -> Floats:
        """Inputs that give no sample away, for a saved model to be checked on: class means."""
        return np.array([X[y == code].mean(axis=0) for code in np.unique(y)[:_CHECKS]])


def window_edges(bands: int, axis: Floats | None) -> Ints:
    """Where about `WINDOWS` windows begin and end. None reaches across a gap in the axis."""
    unbroken = [] if axis is None else segments(axis)
    if not 0 < len(unbroken) <= WINDOWS:
        unbroken = [np.arange(bands)]
    cuts = [
        np.linspace(run[0], run[-1] + 1, max(1, round(WINDOWS * len(run) / bands)) + 1)
        for run in unbroken
    ]
    return np.unique(np.concatenate(cuts).round().astype(int))


def band_importance(
    predict: Callable[[Floats], Labels], X: Floats, y: Labels, test: Ints, edges: Ints, seed: int
) -> Floats:
    """The accuracy lost when each window between `edges` is swapped for another row's.

    A window of each test row is replaced by that of a random other row. The donors come from
    outside the test fold, because a fold of whole groups may hold a single class. Neighbouring
    bands go together, since a model could read one band's value from the next.
    """
    rng = np.random.default_rng(seed)
    rows = rng.choice(test, _TESTS, replace=False) if len(test) > _TESTS else test
    rows = np.tile(rows, _TESTS // len(rows))
    donors = X[rng.choice(np.delete(np.arange(len(X)), test), len(rows))]

    def accuracy(start: int, end: int) -> float:
        changed = X[rows]
        changed[:, start:end] = donors[:, start:end]
        return float(np.mean(predict(changed) == y[rows]))

    whole = accuracy(0, 0)
    return np.array([whole - accuracy(*ends) for ends in pairwise(edges)])
