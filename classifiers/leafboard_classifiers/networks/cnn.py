"""The convolutional networks of Benmouna et al. 2022 and 2023."""

from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from leafboard_classifiers.networks.architectures import ARCHITECTURES
from leafboard_classifiers.networks.estimator import Network

if TYPE_CHECKING:
    from leafboard_classifiers.networks.program import Program, Weights


class ConvNet(Network):
    """A one-dimensional CNN, with optional channel attention in front.

    The defaults are the 2022 paper's training. `Network` describes the shared settings.

    Args:
        linear_start: Begin with weights that make the network nearly linear.
        pad: Add zeros at both ends of the spectrum. Otherwise the convolutions, which are valid
            ones, barely see its first and last bands.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Network._parameter_constraints,
        "linear_start": ["boolean"],
        "pad": ["boolean"],
    }

    def __init__(
        self,
        architecture: str = "cnn1",
        attention: str | None = None,
        epochs: int = 200,
        batch_size: int = 12,
        learning_rate: float = 0.001,
        patience: int | None = 7,
        scale: bool = True,
        random_state: int | None = None,
        min_steps: int = 0,
        one_cycle: bool = False,
        noise: float = 0,
        smoothing: float = 0,
        linear_start: bool = False,
        pad: bool = False,
    ) -> None:
        self.architecture = architecture
        self.attention = attention
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.scale = scale
        self.random_state = random_state
        self.min_steps = min_steps
        self.one_cycle = one_cycle
        self.noise = noise
        self.smoothing = smoothing
        self.linear_start = linear_start
        self.pad = pad

    def _program(self) -> Program:
        from leafboard_classifiers.networks.models import conv_net
        from leafboard_classifiers.networks.program import program

        shape = (self.n_features_in_, len(self.classes_))
        return program(conv_net, *shape, ARCHITECTURES[self.architecture], self.attention, self.pad)

    def _start(self, rng: np.random.Generator) -> Weights | None:
        from leafboard_classifiers.networks.linear_start import linear_start

        if not self.linear_start:
            return None
        return linear_start((program := self._program()).model, program.initial_weights(rng), rng)
