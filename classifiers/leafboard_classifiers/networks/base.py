"""The fit that every network shares, of spectra or of photographs."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from leafboard_classifiers.arrays import Floats
from leafboard_classifiers.augmentation import Augment
from leafboard_classifiers.base import ProbabilityClassifier, Rows, Validation, generator
from leafboard_classifiers.constraints import Interval, at_least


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
