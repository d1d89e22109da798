"""The ANNs of Benmouna et al. 2022: with a searched structure, or with a fixed one."""

from collections.abc import Callable, Sequence
from functools import partial
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from leafboard_classifiers.augmentation import Augment
from leafboard_classifiers.base import ProbabilityClassifier, Rows, Validation, generator
from leafboard_classifiers.constraints import Interval, StrOptions, at_least
from leafboard_classifiers.hybrid.space import TRAININGS, Structure
from leafboard_classifiers.splits import inner_folds
from leafboard_datasets import Floats

_INNER_FOLDS = 3
Cost = Callable[[Structure], float]


class ANN(ProbabilityClassifier):
    """Base of the two: an MLP trained on the mean squared error of its softmax outputs.

    A structure is trained once, and keeps the weights of its best epoch on the validation rows.
    Where there are none it is trained on three inner folds, and those networks are averaged.

    Attributes:
        epochs: The most full-batch epochs for a structure.
        learning_rate: The step of `traingdm`, and the first step of `trainrp`.
        scale: Standardise the bands.
        random_state: Seeds the split, the search and the weights.
        decay: Adds to the summed squared error this many times each weight's square, for each
            input of its layer.
        refits: Train the chosen structure this many more times, on the validation rows too, and
            average all those networks.
    """

    heavy_modules = ("leafboard_classifiers.hybrid.mlp", "leafboard_classifiers.hybrid.search")
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ProbabilityClassifier._parameter_constraints,
        "epochs": [at_least(1)],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "random_state": ["random_state"],
        "decay": [Interval(Real, 0, None, closed="left")],
        "refits": [at_least(0)],
    }
    decay: float
    refits: int
    epochs: int
    learning_rate: float
    random_state: int | None

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        validation: Validation | None = None,
        augment: Augment | None = None,
    ) -> Self:
        """Train on values (rows, bands) and labels (rows,).

        `validation` is a pair (X, y) to judge by. Without it, whole `groups` are held out.
        `augment` adds to the training side of each split.
        """
        from leafboard_classifiers.compiling import compile_seconds
        from leafboard_classifiers.hybrid import mlp

        rng, compiled_before = generator(self.random_state), compile_seconds()
        rows, held = self._training_and_validation_rows(X, y, groups, validation, rng)
        splits = [(rows, held)] if held is not None else self._inner_splits(rows, rng)
        classes = len(self.classes_)
        batches = [
            (mlp.Batch.of(training.augmented(augment), classes), mlp.Batch.of(judged, classes))
            for training, judged in splits
        ]
        shares = [len(judged.y) for _, judged in splits]
        networks = {}

        train = partial(
            mlp.train,
            epochs=self.epochs,
            learning_rate=self.learning_rate,
            rng=rng,
            decay=self.decay,
        )

        def cost(structure: Structure) -> float:
            runs = [train(structure, *pair) for pair in batches]
            networks[structure] = [weights for weights, _ in runs]
            return float(np.average([error for _, error in runs], weights=shares))

        self.structure_ = self._choose(cost, rng)
        self.networks_ = networks[self.structure_]
        if self.refits:
            every = rows if held is None else Rows(np.r_[rows.X, held.X], np.r_[rows.y, held.y])
            batch = mlp.Batch.of(every.augmented(augment), classes)
            self.networks_ += [train(self.structure_, batch, None)[0] for _ in range(self.refits)]
        self._scores(rows.X[:1])  # Compiles prediction here, where it is counted.
        self.diagnostics_ |= {
            "structure": self.structure_._asdict(),
            "parameters": len(self.networks_)
            * self.structure_.parameters(rows.X.shape[1], classes),
            "compile_s": compile_seconds() - compiled_before,
        }
        return self

    def _choose(self, cost: Cost, rng: np.random.Generator) -> Structure:
        """The structure to keep. Calling `cost` on one is what trains it."""
        raise NotImplementedError

    def _inner_splits(self, rows: Rows, rng: np.random.Generator) -> list[tuple[Rows, Rows]]:
        folds = inner_folds(rows.y, rows.groups, rng, _INNER_FOLDS)
        judge = "inner folds" if folds else "training error"
        self.diagnostics_["notes"].append(f"no usable validation set: judged by {judge}")
        return [(rows.take(~held), rows.take(held)) for held in folds] or [(rows, rows)]

    def _scores(self, X: Floats) -> Floats:
        from leafboard_classifiers.hybrid.mlp import probabilities

        each = [probabilities(weights, self.structure_, X) for weights in self.networks_]
        mean: Floats = np.mean(each, axis=0, dtype=np.float64)
        mean /= mean.sum(axis=1, keepdims=True)
        return mean


class HybridANN(ANN):
    """An MLP whose layers, transfer functions and training function are searched.

    Unlike in the paper, structures are judged on rows from the training data. `ANN` describes the
    shared settings.

    Args:
        optimizer: "hs" (harmony search), "ba" (bees), "ica" (imperialist competition) or "random".
        evaluations: How many distinct structures to train, whatever the optimizer.
        population: The optimizer's population.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ANN._parameter_constraints,
        "optimizer": [StrOptions({"hs", "ba", "ica", "random"})],
        "evaluations": [Interval(Integral, 1, 10_000, closed="both")],
        "population": [Interval(Integral, 10, 10_000, closed="both")],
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
        decay: float = 0,
        refits: int = 0,
    ) -> None:
        self.optimizer = optimizer
        self.evaluations = evaluations
        self.population = population
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.scale = scale
        self.random_state = random_state
        self.decay = decay
        self.refits = refits

    def _choose(self, cost: Cost, rng: np.random.Generator) -> Structure:
        from leafboard_classifiers.hybrid.search import search

        found = search(self.optimizer, cost, self.evaluations, self.population, rng)
        if found.restarts:
            self.diagnostics_["notes"].append("the search repeated itself and was restarted")
        self.diagnostics_ |= {
            "search_errors": list(found.costs.values()),
            "restarts": found.restarts,
        }
        return found.best


class FixedANN(ANN):
    """An MLP of one given structure. `ANN` describes the shared settings.

    Args:
        neurons: The width of each of 1 to 3 hidden layers, up to 25.
        transfers: Each layer's transfer function, by MATLAB's name.
        training: "trainlm", "trainscg", "trainrp" or "traingdm".
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ANN._parameter_constraints,
        "neurons": [list, tuple],
        "transfers": [list, tuple],
        "training": [StrOptions(set(TRAININGS))],
    }

    def __init__(
        self,
        neurons: Sequence[int] = (19, 12),
        transfers: Sequence[str] = ("radbas", "tansig"),
        training: str = "trainrp",
        epochs: int = 200,
        learning_rate: float = 0.001,
        scale: bool = True,
        random_state: int | None = None,
        decay: float = 0,
        refits: int = 0,
    ) -> None:
        self.neurons = neurons
        self.transfers = transfers
        self.training = training
        self.epochs = epochs
        self.learning_rate = learning_rate
        self.scale = scale
        self.random_state = random_state
        self.decay = decay
        self.refits = refits

    def _validate_params(self) -> None:
        super()._validate_params()
        self._structure().check()

    def _choose(self, cost: Cost, rng: np.random.Generator) -> Structure:
        cost(self._structure())
        return self._structure()

    def _structure(self) -> Structure:
        return Structure(tuple(self.neurons), tuple(self.transfers), self.training)
