"""mealpy's optimizers, run to an exact budget of distinct structures."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np
from mealpy import HS, ICA, BeesA, FloatVar, Optimizer

from leafboard_classifiers.hybrid.space import GENES, Structure, decode
from leafboard_datasets import Floats

_REPEATS_BEFORE_RESTART = 100
_GENERATIONS = 100_000


class _HarmonySearch(HS.OriginalHS):
    def initialize_variables(self) -> None:
        super().initialize_variables()
        # mealpy's own pitch step is too small to change a whole number.
        self.dyn_fw = 0.5 * (self.problem.ub - self.problem.lb)


class _Bees(BeesA.OriginalBeesA):
    def perform_dance__(self, position: Floats, r: float) -> Floats:
        # mealpy would move the site itself, even to a worse place.
        moved: Floats = super().perform_dance__(position.copy(), r)
        return moved


class _RandomSearch(Optimizer):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.epoch, self.pop_size = _GENERATIONS, size

    def evolve(self, epoch: int) -> None:
        self.pop = self.generate_population(self.pop_size)


# Steps are sized for the cube of `space.decode`, where a neuron is 0.08 and a transfer 0.29.
OPTIMIZERS: dict[str, Callable[[int], Optimizer]] = {
    "hs": lambda size: _HarmonySearch(_GENERATIONS, size, c_r=0.9, pa_r=0.3),
    "ba": lambda size: _Bees(_GENERATIONS, size, selected_site_bee_ratio=0.2, dance_radius=0.6),
    "ica": lambda size: ICA.OriginalICA(
        _GENERATIONS, size, empire_count=3, revolution_prob=0.3, revolution_step_size=0.5
    ),
    "random": _RandomSearch,
}


@dataclass
class Search:
    """Each structure tried, in order, with its cost; and how often the optimizer restarted."""

    costs: dict[Structure, float] = field(default_factory=dict)
    restarts: int = 0

    @property
    def best(self) -> Structure:
        """The cheapest structure; of equals, the first."""
        return min(self.costs, key=self.costs.__getitem__)


class _Stop(Exception):
    """Leaves mealpy in mid-generation, since it checks its own budget only between them."""


def search(
    optimizer: str,
    cost: Callable[[Structure], float],
    evaluations: int,
    population: int,
    rng: np.random.Generator,
) -> Search:
    """Call `cost` on exactly `evaluations` distinct structures, as `optimizer` proposes them.

    A structure proposed again costs nothing. An optimizer that only repeats itself starts over
    with a new population.
    """
    found = Search()
    repeats = 0

    def objective(position: Floats) -> float:
        nonlocal repeats
        structure = decode(position)
        repeats = repeats + 1 if structure in found.costs else 0
        if not repeats:
            found.costs[structure] = cost(structure)
        if len(found.costs) == evaluations or repeats == _REPEATS_BEFORE_RESTART:
            raise _Stop
        # The imperialist algorithm divides by the sum of the costs, which may all be 0.
        return 1 + found.costs[structure]

    while True:
        bounds = FloatVar(lb=[-1.0] * GENES, ub=[1.0] * GENES)
        # Told that there is one objective, mealpy spends no evaluation on finding out.
        problem = {"obj_func": objective, "bounds": bounds, "log_to": None, "_n_objs": 1}
        with suppress(_Stop):
            solver = OPTIMIZERS[optimizer](population)
            solver.solve({**problem, "obj_weights": np.ones(1)}, seed=int(rng.integers(2**31)))
        if len(found.costs) == evaluations:
            return found
        found.restarts += 1
        repeats = 0
