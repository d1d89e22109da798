"""Each class's mean spectrum and its spread, before and after preprocessing."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np

from leafboard.core.run import Profile
from leafboard.core.sampling import spread_over_classes
from leafboard.core.study import merged_names
from leafboard.core.trial import Candidate
from leafboard.plan.planning import Plan, SplitDataset
from leafboard_classifiers import Floats, Ints, Step, fit_chain

MOST_OF_A_CLASS = 500


def profiles(data: SplitDataset, plan: Plan) -> dict[str, Profile]:
    """The profile for each chain, where "" is the data as given. Classes are those scored."""
    dataset = data.dataset
    if dataset.axis is None:
        return {}
    names = merged_names(dataset.name, list(dataset.classes), plan.study.merge)
    y = np.array([list(dict.fromkeys(names)).index(name) for name in names])[data.samples.y]
    sound = np.flatnonzero(data.care.faults == 0)
    rows = sound[spread_over_classes(y[sound], MOST_OF_A_CLASS)]
    found = {}
    for text, steps in {"": [], **dict(_own_chains(plan.candidates))}.items():
        # A chain that fails here fails in its trials too, and they say why.
        with suppress(ValueError):
            fitted, X = fit_chain(steps, dataset.X[rows], None, dataset.axis)
            found[text] = _profile(X, y[rows], fitted[-1].axis_ if fitted else dataset.axis)
    return found


def _own_chains(candidates: Sequence[Candidate]) -> Iterator[tuple[str, list[Step]]]:
    """The user's transformers run only in trials, on training rows and under the time limit."""
    for candidate in candidates:
        if all(isinstance(step, Step) for step in candidate.steps):
            yield candidate.training["preprocess"], candidate.steps


def _profile(X: Floats, y: Ints, axis: Floats) -> Profile:
    classes = [X[y == code] for code in range(y.max() + 1)]
    mean, sd = (np.array([of(rows, axis=0) for rows in classes]) for of in (np.mean, np.std))
    return Profile(axis, mean, sd)
