"""How far a score may fall before the gate fails, and how far before it is sure to."""

import numpy as np
from scipy import special

from leafboard_datasets import Floats, Ints

# Far below the 5% that we promise, since a network has more bad seeds than a normal curve allows.
FALSE_ALARMS = 0.005
CATCHES, CONFIDENCE = 0.95, 0.99
CCR_FLOOR = 0.005
RECALL_FLOOR = 0.02


def spreads(runs: Floats, overall: int = 1) -> Floats:
    """Each score's standard deviation, from runs (seeds, scores): `overall` ones, then recalls.

    A class that is steady on ten seeds may still collapse on the next, as a whole group changes
    sides. So no class counts as steadier than the model's classes are on average.
    """
    if not np.ptp(runs, axis=0).any():
        return np.zeros(runs.shape[1])
    whole, classes = np.split(runs.var(axis=0, ddof=1), [overall])
    spread: Floats = np.sqrt(np.r_[whole, np.maximum(classes, classes.mean())])
    return spread


def tolerances(
    runs: Floats, tests: Ints, varying_models: int, overall: int = 1, lower_is_better: bool = False
) -> Floats:
    """Each score's tolerance: a one-sided prediction limit for a new seed, or a floor.

    The chance of a false alarm is shared among the models that vary, and within a model half goes
    to the `overall` scores and half to the classes. `tests` counts each score's tests, and
    `lower_is_better` is said of the last overall score.
    """
    seeds, classes = runs.shape[0], runs.shape[1] - overall
    floors = np.r_[np.full(overall, CCR_FLOOR), np.maximum(RECALL_FLOOR, 1 / tests[overall:])]
    spread = spreads(runs, overall)
    if not spread.any():
        return np.asarray(floors)
    sharing = np.repeat([overall, classes], [overall, classes])
    chance = FALSE_ALARMS / varying_models / 2 / sharing
    limits = special.stdtrit(seeds - 1, 1 - chance) * spread * np.sqrt(1 + 1 / seeds)
    signed = runs * np.where((np.arange(len(tests)) == overall - 1) & lower_is_better, -1, 1)
    widest: Floats = np.max([floors, limits, signed.mean(axis=0) - signed.min(axis=0)], axis=0)
    return widest


def detectable(tolerance: float, spread: float, seeds: int, tests: int) -> float:
    """The smallest drop that is caught on CATCHES of the seeds, by CONFIDENCE of the baselines."""
    if not spread:
        return float(np.floor(tolerance * tests + 1e-3) + 1) / tests
    # The one-sided normal tolerance factor.
    root = np.sqrt(seeds)
    factor = special.nctdtrit(seeds - 1, special.ndtri(CATCHES) * root, CONFIDENCE) / root
    return float(tolerance + factor * spread)
