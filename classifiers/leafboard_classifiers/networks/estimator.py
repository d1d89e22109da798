"""The scikit-learn face that every network shares."""

from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar, Self

from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.utils._param_validation import Interval, StrOptions

from leafboard_classifiers.arrays import Floats
from leafboard_classifiers.augmentation import Augment
from leafboard_classifiers.base import ProbabilityClassifier, Validation, at_least, generator
from leafboard_classifiers.networks.architectures import ARCHITECTURES, fewest_bands

if TYPE_CHECKING:
    from leafboard_classifiers.networks.program import Program


class Network(ProbabilityClassifier):
    """Base of the networks. A subclass supplies its settings and `_program`.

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
        random_state: Seeds the split, the weights, the batches and dropout.
    """

    heavy_modules = (
        "leafboard_classifiers.networks.models",
        "leafboard_classifiers.networks.training",
    )
    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **ProbabilityClassifier._parameter_constraints,
        "architecture": [StrOptions(set(ARCHITECTURES))],
        "attention": [StrOptions({"bands", "literal"}), None],
        "epochs": [at_least(1)],
        "batch_size": [at_least(1)],
        "learning_rate": [Interval(Real, 0, None, closed="neither")],
        "patience": [at_least(1), None],
        "random_state": ["random_state"],
    }
    architecture: str
    attention: str | None
    epochs: int
    batch_size: int
    learning_rate: float
    patience: int | None
    random_state: int | None

    @property
    def uses_validation(self) -> bool:
        """Whether `fit` wants rows set aside."""
        return self.patience is not None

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
        from leafboard_classifiers.compiling import compile_seconds
        from leafboard_classifiers.networks.training import Schedule, train

        rng, compiled_before = generator(self.random_state), compile_seconds()
        if self.uses_validation:
            rows, held = self._training_and_validation_rows(X, y, groups, validation, rng)
        else:
            rows, held = self._training_rows(X, y), None
        schedule = Schedule(self.epochs, self.batch_size, self.learning_rate, self.patience)
        self.weights_, history = train(
            self._program(), rows.augmented(augment), held, schedule, rng
        )
        self._scores(rows.X[:1])  # Compiles prediction here, where it is counted.

        if self.attention is not None:
            self.diagnostics_["gate"] = self._program().mean_gate(self.weights_, rows.X).tolist()
        notes = self.diagnostics_["notes"]
        if held is None and self.uses_validation:
            notes.append(f"no usable validation set: trained a fixed {self.epochs} epochs")
        if (needed := fewest_bands(ARCHITECTURES[self.architecture])) > self.n_features_in_:
            notes.append(f"padded {self.n_features_in_} bands to the {needed} that it needs")
        self.diagnostics_ |= {
            **vars(history),
            "parameters": sum(weight.size for weight in self.weights_.trainable),
            "compile_s": compile_seconds() - compiled_before,
        }
        return self

    def _program(self) -> "Program":
        """The compiled model for `n_features_in_` bands and `classes_`."""
        raise NotImplementedError

    def _scores(self, X: Floats) -> Floats:
        probabilities: Floats = softmax(self._program().outputs(self.weights_, X), axis=1)
        return probabilities
