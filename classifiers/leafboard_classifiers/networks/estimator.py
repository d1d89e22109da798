"""The scikit-learn face that the networks for spectra share."""

from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from leafboard_classifiers.arrays import Floats
from leafboard_classifiers.augmentation import Augment
from leafboard_classifiers.base import Rows, Validation
from leafboard_classifiers.constraints import StrOptions, at_least
from leafboard_classifiers.networks.architectures import ARCHITECTURES, fewest_bands
from leafboard_classifiers.networks.base import TrainedByEpochs

if TYPE_CHECKING:
    from leafboard_classifiers.networks.program import Program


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
        random_state: Seeds the split, the weights, the batches and dropout.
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
    }
    architecture: str
    attention: str | None
    epochs: int
    batch_size: int
    learning_rate: float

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
        if (needed := fewest_bands(ARCHITECTURES[self.architecture])) > self.n_features_in_:
            padded = f"padded {self.n_features_in_} bands to the {needed} that it needs"
            self.diagnostics_["notes"].append(padded)
        return self

    def _train(self, rows: Rows, held: Rows | None, rng: np.random.Generator) -> tuple[Any, Any]:
        from leafboard_classifiers.networks.training import Schedule, train

        schedule = Schedule(self.epochs, self.batch_size, self.learning_rate, self.patience)
        return train(self._program(), rows, held, schedule, rng)

    def _program(self) -> "Program":
        """The compiled model for `n_features_in_` bands and `classes_`."""
        raise NotImplementedError

    def _logits(self, X: Floats) -> Floats:
        return self._program().outputs(self.weights_, X)
