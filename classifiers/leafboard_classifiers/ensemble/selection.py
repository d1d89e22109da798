"""From recipes to an ensemble, by held-out logits alone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from leafboard_classifiers.ensemble.exact import LeaveGroupOut
from leafboard_classifiers.ensemble.member import Basis, Member
from leafboard_classifiers.ensemble.recipes import Recipe
from leafboard_classifiers.ensemble.ridge import Path
from leafboard_classifiers.ensemble.stacking import calibrate, weigh
from leafboard_classifiers.ensemble.streamed import InnerFolds
from leafboard_classifiers.ensemble.views import learn_basis
from leafboard_datasets import Floats

Solver = LeaveGroupOut | InnerFolds
# Each costs time at every prediction, and more than these gain next to nothing.
_MOST_MEMBERS = 8
_LEAST_SHARE = 0.03
# Of each reading's weight. The discriminant is usually the better, so the other must earn more.
_PRICES = (200, 30)


class CalibratedRecipe(NamedTuple):
    """A recipe's two readings, each calibrated at its best penalty: a path with one axis less."""

    recipe: Recipe
    basis: Basis
    path: Path


class Ensemble(NamedTuple):
    """Members, the offsets (classes,) to add to their logits, and what to tell of them."""

    members: list[Member]
    offsets: Floats
    shares: dict[Recipe, float]
    selection_accuracy: float


def tune(recipes: Sequence[Recipe], sample: Floats, solver: Solver) -> list[CalibratedRecipe]:
    """Learn each recipe's basis from a sample of the solver's rows, and choose its penalties.

    Even without features, held-out logits lean very slightly toward the class that the missing
    group made smaller. Calibration would magnify that into a perfect predictor, so it is taken out.
    """
    blind = solver.path(Basis("raw", 0, np.zeros((sample.shape[1], 1)), np.zeros(1)))
    return [_tuned(recipe, learn_basis(recipe, sample), solver, blind) for recipe in recipes]


def _tuned(recipe: Recipe, basis: Basis, solver: Solver, blind: Path) -> CalibratedRecipe:
    path = solver.path(basis)
    path = Path(path.held_out - blind.held_out, path.weights, path.offsets - blind.offsets)
    best = []
    for reading in zip(*path, strict=True):
        multipliers, losses = calibrate(reading[0], solver.y)
        # Of equals, the most cautious.
        at = np.flatnonzero(losses <= losses.min() + 1e-9)[-1]
        best.append([multipliers[at] * array[at] for array in reading])
    return CalibratedRecipe(recipe, basis, Path(*map(np.array, zip(*best, strict=True))))


def shortlist(candidates: Sequence[CalibratedRecipe], solver: Solver) -> list[CalibratedRecipe]:
    """The few that carry most of the weight, heaviest first."""
    weights = _weights(candidates, solver).sum(axis=1)
    order = np.argsort(-weights, kind="stable")[:_MOST_MEMBERS]
    return [candidates[i] for i in order if weights[i] >= _LEAST_SHARE * weights[order].sum()]


def combine(chosen: Sequence[CalibratedRecipe], solver: Solver, counts: Floats) -> Ensemble:
    """Weigh the chosen into one classifier for classes of these sizes."""
    weights = _weights(chosen, solver)
    paths = [
        Path(*(np.tensordot(pair, array, 1) for array in tuned.path))
        for tuned, pair in zip(chosen, weights, strict=True)
    ]
    held_out = np.sum([path.held_out for path in paths], axis=0)
    # The price on the weights has left the sum too timid.
    (boost,), prior = weigh(held_out[None], _log_prior(solver.counts), solver.y, np.zeros(1))
    predicted = (boost * held_out + prior * _log_prior(solver.counts)).argmax(axis=1)
    shares = weights.sum(axis=1) / weights.sum()
    return Ensemble(
        [Member(t.basis, boost * p.weights).folded() for t, p in zip(chosen, paths, strict=True)],
        boost * np.sum([path.offsets[0] for path in paths], axis=0) + prior * _log_prior(counts),
        {chosen[i].recipe: float(shares[i]) for i in np.argsort(-shares, kind="stable")},
        float(np.mean(predicted == solver.y)),
    )


def _weights(candidates: Sequence[CalibratedRecipe], solver: Solver) -> Floats:
    """A weight for each candidate and reading, shape (candidates, 2)."""
    held_out = np.concatenate([tuned.path.held_out for tuned in candidates])
    prices = np.tile(_PRICES, len(candidates))
    return weigh(held_out, _log_prior(solver.counts), solver.y, prices)[0].reshape(-1, 2)


def _log_prior(counts: Floats) -> Floats:
    return np.log(np.maximum(counts, 0.5))
