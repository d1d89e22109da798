"""The hybrid ANN: an MLP whose structure a metaheuristic chooses."""

from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils._param_validation import Interval, StrOptions

from leafboard_classifiers.arrays import Floats
from leafboard_classifiers.base import ProbabilityClassifier, Rows, Validation, at_least, generator
from leafboard_classifiers.hybrid.space import Structure
from leafboard_classifiers.splits import inner_folds

_INNER_FOLDS = 3


class HybridANN(ProbabilityClassifier):
    """An MLP of 1 to 3 hidden layers of 1 to 25 neurons, searched as in Benmouna et al. 2022.

    Each structure is trained once, by resilient backpropagation on the mean squared error, and
    keeps the weights of its best epoch. Unlike in the paper, structures are judged on validation
    rows from the training data. Where there are none they are judged on three inner folds, and
    the winner's three networks are averaged.

    Args:
        optimizer: "hs" (harmony search), "ba" (bees) or "ica" (imperialist competition).
        evaluations: How many distinct structures to train, whatever the optimizer.
        population: The optimizer's population.
        epochs: Full-batch epochs for each structure.
        learning_rate: Each weight's first step size.
        scale: Standardise the bands.
        random_state: Seeds the split, the search and the weights.
    """

    heavy_modules = ("leafboard_classifiers.hybrid.mlp", "leafboard_classifiers.hybrid.search")
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ProbabilityClassifier._parameter_constraints,
        "optimizer": [StrOptions({"hs", "ba", "ica"})],
        "evaluations": [Interval(Integral, 1, 10_000, closed="both")],
        "population": [Interval(Integral, 10, 10_000, closed="both")],
        "epochs": [at_least(1)],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        optimizer: str = "ica",
        evaluations: int = 40,
        population: int = 10,
        epochs: int = 200,
        learning_rate: float = 0.001,
        scale: bool = True,
        random_state: int | None = None,
    ) -> None:
        self.optimizer = optimizer
        self.evaluations = evaluations
        self.population = population
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.scale = scale
        self.random_state = random_state

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        validation: Validation | None = None,
    ) -> Self:
        """Search on values (rows, bands) and labels (rows,).

        `validation` is a pair (X, y) to judge by. Without it, whole `groups` are held out.
        """
        from leafboard_classifiers.compiling import compile_seconds
        from leafboard_classifiers.hybrid import mlp
        from leafboard_classifiers.hybrid.search import search

        rng, compiled_before = generator(self.random_state), compile_seconds()
        rows, held = self._training_and_validation_rows(X, y, groups, validation, rng)
        splits = [(rows, held)] if held is not None else self._inner_splits(rows, rng)
        batches = [[mlp.Batch.of(part, len(self.classes_)) for part in split] for split in splits]
        shares = [len(judged.y) for _, judged in splits]
        networks = {}

        def cost(structure: Structure) -> float:
            runs = [
                mlp.train(structure, training, judged, self.epochs, self.learning_rate, rng)
                for training, judged in batches
            ]
            networks[structure] = [weights for weights, _ in runs]
            return float(np.average([error for _, error in runs], weights=shares))

        found = search(self.optimizer, cost, self.evaluations, self.population, rng)
        self.structure_, self.networks_ = found.best, networks[found.best]
        self._scores(rows.X[:1])  # Compiles prediction here, where it is counted.
        if found.restarts:
            self.diagnostics_["notes"].append("the search repeated itself and was restarted")
        self.diagnostics_ |= {
            "structure": found.best._asdict(),
            "search_errors": list(found.costs.values()),
            "restarts": found.restarts,
            "parameters": len(splits) * found.best.parameters(rows.X.shape[1], len(self.classes_)),
            "compile_s": compile_seconds() - compiled_before,
        }
        return self

    def _inner_splits(self, rows: Rows, rng: np.random.Generator) -> list[tuple[Rows, Rows]]:
        folds = inner_folds(rows.y, rows.groups, rng, _INNER_FOLDS)
        judge = "inner folds" if folds else "training error"
        self.diagnostics_["notes"].append(f"no usable validation set: searched by {judge}")
        return [(rows.take(~held), rows.take(held)) for held in folds] or [(rows, rows)]

    def _scores(self, X: Floats) -> Floats:
        from leafboard_classifiers.hybrid.mlp import probabilities

        each = [probabilities(weights, self.structure_, X) for weights in self.networks_]
        mean: Floats = np.mean(each, axis=0, dtype=np.float64)
        mean /= mean.sum(axis=1, keepdims=True)
        return mean
