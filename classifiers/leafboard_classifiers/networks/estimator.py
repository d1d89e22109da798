"""The scikit-learn face of the networks, and the fit that they all share."""

import math
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from leafboard_classifiers.augmentation import Augment
from leafboard_classifiers.base import ProbabilityClassifier, Rows, Validation, generator
from leafboard_classifiers.constraints import Interval, StrOptions, at_least
from leafboard_classifiers.networks.architectures import ARCHITECTURES, fewest_bands
from leafboard_datasets import Floats

if TYPE_CHECKING:
    from leafboard_classifiers.networks.program import Program, Weights


class TrainedByEpochs(ProbabilityClassifier):
    """Base of the networks. A subclass supplies `fit`, which calls `_fit`; `_train`; `_logits`."""

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ProbabilityClassifier._parameter_constraints,
        "batch_size": [at_least(1)],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "patience": [at_least(1), None],
        "random_state": ["random_state"],
    }
    patience: int | None
    random_state: int | None

    @property
    def uses_validation(self) -> bool:
        """Whether `fit` wants rows set aside."""
        return self.patience is not None

    def _fit(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None,
        validation: Validation | None,
        augment: Augment | None = None,
    ) -> Rows:
        """Set rows aside, train, and fill the diagnostics. Returns the rows before any blends."""
        from leafboard_classifiers.compiling import compile_seconds

        rng, compiled_before = generator(self.random_state), compile_seconds()
        if self.uses_validation:
            rows, held = self._training_and_validation_rows(X, y, groups, validation, rng)
        else:
            rows, held = self._training_rows(X, y), None
        self.weights_, history = self._train(rows.augmented(augment), held, rng)
        self._scores(rows.X[:1])  # Compiles prediction here, where it is counted.
        if held is None and self.uses_validation:
            fixed = f"trained a fixed {len(history.training_loss)} epochs"
            self.diagnostics_["notes"].append(f"no usable validation set: {fixed}")
        self.diagnostics_ |= {
            **vars(history),
            "parameters": sum(weight.size for weight in self.weights_.trainable),
            "compile_s": compile_seconds() - compiled_before,
        }
        return rows

    def _train(self, rows: Rows, held: Rows | None, rng: np.random.Generator) -> tuple[Any, Any]:
        raise NotImplementedError

    def _logits(self, X: Any) -> Floats:
        raise NotImplementedError

    def _scores(self, X: Any) -> Floats:
        probabilities: Floats = softmax(self._logits(X), axis=1)
        return probabilities


class Network(TrainedByEpochs):
    """Base of the networks for spectra. A subclass supplies its settings and `_program`.

    Every network takes these:

    Attributes:
        architecture: The convolutional trunk, by name. Spectra too short for it are padded.
        attention: Channel attention in front. "bands" gates each band, which is the 2023 paper's
            stated purpose. "literal" follows its table: the spectrum is one channel, with one gain.
        epochs: The most epochs to train; all of them where there are no validation rows.
        batch_size: Rows in each step of Adam.
        learning_rate: Adam's step size.
        patience: Stop after this many epochs without a lower validation error or loss, and restore
            the best weights. None sets no rows aside and trains every epoch.
        scale: Standardise the bands.
        random_state: Seeds the split, the weights, the batches, the noise and dropout.
        min_steps: With few rows, raise `epochs` until they make this many steps.
        one_cycle: Raise the rate from 0 to `learning_rate` over a fifth of the epochs, then lower
            it back to 0.
        noise: The standard deviation of fresh Gaussian noise on every value of every batch.
        smoothing: Label smoothing: the share of each label to spread over all the classes.
    """

    heavy_modules = (
        "leafboard_classifiers.networks.models",
        "leafboard_classifiers.networks.training",
    )
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **TrainedByEpochs._parameter_constraints,
        "architecture": [StrOptions(set(ARCHITECTURES))],
        "attention": [StrOptions({"bands", "literal"}), None],
        "epochs": [at_least(1)],
        "min_steps": [at_least(0)],
        "one_cycle": ["boolean"],
        "noise": [Interval(Real, 0, None, closed="left")],
        "smoothing": [Interval(Real, 0, 1, closed="left")],
    }
    architecture: str
    attention: str | None
    epochs: int
    batch_size: int
    learning_rate: float
    min_steps: int
    one_cycle: bool
    noise: float
    smoothing: float

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        validation: Validation | None = None,
        augment: Augment | None = None,
    ) -> Self:
        """Train on spectra (rows, bands) and labels (rows,).

        `validation` is a pair (X, y) to stop by. Without it, whole `groups` are held out.
        `augment` adds to the rows that are left.
        """
        rows = self._fit(X, y, groups, validation, augment)
        if self.attention is not None:
            self.diagnostics_["gate"] = (
                self._program().mean_attention(self.weights_, rows.X).tolist()
            )
        if (needed := self._fewest_bands()) > self.n_features_in_:
            padded = f"padded {self.n_features_in_} bands to the {needed} that it needs"
            self.diagnostics_["notes"].append(padded)
        return self

    def _train(self, rows: Rows, held: Rows | None, rng: np.random.Generator) -> tuple[Any, Any]:
        from leafboard_classifiers.networks.training import Schedule, train

        steps = math.ceil(len(rows.y) / self.batch_size)
        epochs = max(self.epochs, math.ceil(self.min_steps / steps))
        schedule = Schedule(epochs, self.batch_size, self.learning_rate, self.patience)._replace(
            one_cycle=self.one_cycle, noise=self.noise, smoothing=self.smoothing
        )
        return train(self._program(), rows, held, schedule, rng, self._start(rng))

    def _fewest_bands(self) -> int:
        return fewest_bands(ARCHITECTURES[self.architecture])

    def _start(self, rng: np.random.Generator) -> Weights | None:
        """The initial weights, unless they are the usual ones."""
        return None

    def _program(self) -> Program:
        """The compiled model for `n_features_in_` bands and `classes_`."""
        raise NotImplementedError

    def _logits(self, X: Floats) -> Floats:
        return self._program().outputs(self.weights_, X)
