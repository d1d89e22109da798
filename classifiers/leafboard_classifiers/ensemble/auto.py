"""The classifier that needs no settings."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from leafboard_classifiers.base import ProbabilityClassifier, Rows, generator
from leafboard_classifiers.ensemble.exact import LeaveGroupOut
from leafboard_classifiers.ensemble.member import CHUNK, logits
from leafboard_classifiers.ensemble.recipes import FOR_FEATURES, FOR_SPECTRA, are_spectra
from leafboard_classifiers.ensemble.selection import Ensemble, Solver, combine, shortlist, tune
from leafboard_classifiers.ensemble.streamed import InnerFolds
from leafboard_classifiers.splits import group_table
from leafboard_datasets import Floats, Ints

# Every recipe is tried on at most so many rows; those that earn a place are then fitted to all.
_SCREENING_ROWS = 800
_LANDMARKS = 2000
# A value of so many times the usual size is a code for "no data", or a fault.
_WILD = 10_000


class Auto(ProbabilityClassifier):
    """A calibrated ensemble of linear and kernel discriminants on many views of the rows.

    Each view's penalty, temperature and weight are chosen by log loss on training groups that
    its fit left out. It takes no `augment`, since a blend would carry those groups back in.

    Args:
        random_state: Seeds the samples that are drawn from more than 800 rows.

    Attributes:
        members_: A list of `Member`. Their logits add up, on values divided by `scale_` and
            clipped to 10,000 in size.
        offsets_: What to add to those logits, shape (classes,).

    >>> X = [[0, 1], [1, 2], [1, 1], [8, 1], [9, 2], [9, 1]]
    >>> Auto().fit(X, ["a", "a", "a", "b", "b", "b"]).predict([[7, 1]])
    array(['b'], dtype='<U1')
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {"random_state": ["random_state"]}

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit on values (rows, bands) and labels (rows,), holding `groups` out whole."""
        rows, rng = self._checked(X, y, groups), generator(self.random_state)
        order = _sampling_order(rows.y, rng)
        spectra = are_spectra(rows.X[order[:_LANDMARKS]])
        self.mean_, self.scale_ = np.zeros(rows.X.shape[1]), _units(rows.X, spectra)
        ensemble = self._choose(rows._replace(X=self._scaled(rows.X)), order, spectra, rng)
        self.members_, self.offsets_ = ensemble.members, ensemble.offsets
        shares = {str(recipe): round(share, 3) for recipe, share in ensemble.shares.items()}
        self.diagnostics_ |= {
            "chosen": _in_brief(shares),
            "members": shares,
            "treated_as": "spectra" if spectra else "features",
            "selection_accuracy": ensemble.selection_accuracy,
            "parameters": sum(member.weights.size for member in self.members_),
        }
        return self

    def _scaled(self, X: Floats) -> Floats:
        return super()._scaled(X).clip(-_WILD, _WILD)

    def _scores(self, X: Floats) -> Floats:
        chunks = [logits(self.members_, X[at : at + CHUNK]) for at in range(0, len(X), CHUNK)]
        probabilities: Floats = softmax(np.concatenate(chunks) + self.offsets_, axis=1)
        return probabilities

    def _choose(self, rows: Rows, order: Ints, spectra: bool, rng: np.random.Generator) -> Ensemble:
        screening = rows.take(np.sort(order[:_SCREENING_ROWS]))
        solver = self._solver(screening, rng)
        recipes = FOR_SPECTRA if spectra else FOR_FEATURES
        chosen = shortlist(tune(recipes, screening.X, solver), solver)
        if len(order) > _SCREENING_ROWS:
            solver, sample = self._solver(rows, rng), rows.X[np.sort(order[:_LANDMARKS])]
            chosen = shortlist(tune([tuned.recipe for tuned in chosen], sample, solver), solver)
        if rows.groups is not None and not _can_spare_groups(rows):
            self.diagnostics_["notes"].append("too few groups to hold any out: tuned on rows")
        return combine(chosen, solver, np.bincount(rows.y).astype(float))

    def _solver(self, rows: Rows, rng: np.random.Generator) -> Solver:
        groups = group_table(rows.y, rows.groups if _can_spare_groups(rows) else None)[1]
        if len(rows.y) <= _LANDMARKS:
            return LeaveGroupOut(rows.X, rows.y, groups, len(self.classes_))
        return InnerFolds(rows.X, rows.y, groups, len(self.classes_), rng)


def _in_brief(shares: dict[str, float], most: int = 3) -> str:
    named = ", ".join(f"{share:.0%} {name}" for name, share in list(shares.items())[:most])
    return f"{named} and {len(shares) - most} more" if len(shares) > most else named


def _can_spare_groups(rows: Rows) -> bool:
    """Whether two classes or more each outlast the loss of any one group."""
    table = group_table(rows.y, rows.groups)[0]
    return bool((np.count_nonzero(table, axis=0) > 1).sum() > 1)


def _sampling_order(y: Ints, rng: np.random.Generator) -> Ints:
    """The rows, shuffled so that a first few hold each class by the square root of its size."""
    turn = np.empty(len(y))
    for label, size in enumerate(np.bincount(y)):
        turn[y == label] = rng.permutation(size) / np.sqrt(size)
    return np.argsort(turn, kind="stable")


def _units(X: Floats, spectra: bool) -> Floats:
    """A typical size for each column: one for all the bands of a spectrum, to keep its shape."""
    values, axis = np.abs(X), None if spectra else 0
    large = np.quantile(values.max(axis=1) if spectra else values, 0.9, axis=0, method="lower")
    sizes = values.mean(axis=axis, where=(values <= _WILD * large) | (large == 0))
    return np.where(sizes > 0, sizes, np.ones(X.shape[1]))
