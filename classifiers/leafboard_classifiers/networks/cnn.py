"""The convolutional networks of Benmouna et al. 2022 and 2023."""

from typing import TYPE_CHECKING

from leafboard_classifiers.networks.architectures import ARCHITECTURES
from leafboard_classifiers.networks.estimator import Network

if TYPE_CHECKING:
    from leafboard_classifiers.networks.program import Program


class ConvNet(Network):
    """A one-dimensional CNN, with optional channel attention in front.

    The defaults are the 2022 paper's training. `Network` describes the shared settings.
    """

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
    ) -> None:
        self.architecture = architecture
        self.attention = attention
        self.epochs = epochs
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.patience = patience
        self.scale = scale
        self.random_state = random_state

    def _program(self) -> Program:
        from leafboard_classifiers.networks.models import conv_net
        from leafboard_classifiers.networks.program import program

        shape = (self.n_features_in_, len(self.classes_))
        return program(conv_net, *shape, ARCHITECTURES[self.architecture], self.attention)
