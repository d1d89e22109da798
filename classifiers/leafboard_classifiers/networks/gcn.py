"""PND-Net (Bera et al. 2024) in one dimension."""

from collections.abc import Sequence
from numbers import Real
from typing import TYPE_CHECKING, Any, ClassVar

from leafboard_classifiers.constraints import Interval, StrOptions, at_least
from leafboard_classifiers.networks.architectures import ARCHITECTURES
from leafboard_classifiers.networks.estimator import Network

if TYPE_CHECKING:
    from leafboard_classifiers.networks.program import Program

GRAPH_CONSTRAINTS: dict[str, list[Any]] = {
    "regions": [at_least(1)],
    "levels": [list, tuple],
    "graph": [StrOptions({"complete", "neighbours"})],
    "width": [at_least(1)],
    "dropout": [Interval(Real, 0, 1, closed="left")],
}


def check_levels(regions: int, levels: Sequence[int]) -> None:
    """Refuse a pyramid whose bins would cut through regions."""
    divides = [isinstance(n, int) and n > 0 and regions % n == 0 for n in levels]
    if not divides or not all(divides):
        raise ValueError(f"levels={levels} must be divisors of regions={regions}.")


class GraphNet(Network):
    """A CNN trunk, band regions, a pyramid whose bins are nodes, and two graph convolutions.

    The paper classifies photographs. Where a feature lies matters in a spectrum, so here each node
    gets a learned position embedding before the graph. `Network` describes the shared settings.

    Args:
        nodes: "trunk" is that. With "bands" there is no trunk and no pyramid: each region of the
            spectrum is a node, with a linear embedding of its own, so nothing forgets its place.
        regions: How many equal lengths of the trunk's output to average.
        levels: The number of bins at each level of the pyramid. Each must divide `regions`.
        graph: "complete", as in the paper, or "neighbours", which joins bins that touch.
        width: Features in each graph convolution.
        dropout: The share of features dropped before the last layer.
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **Network._parameter_constraints,
        **GRAPH_CONSTRAINTS,
        "nodes": [StrOptions({"trunk", "bands"})],
    }

    def __init__(
        self,
        architecture: str = "cnn1",
        attention: str | None = None,
        regions: int = 32,
        levels: Sequence[int] = (4, 8, 16),
        graph: str = "complete",
        width: int = 128,
        dropout: float = 0.3,
        epochs: int = 200,
        batch_size: int = 12,
        learning_rate: float = 0.001,
        patience: int | None = 7,
        scale: bool = True,
        random_state: int | None = None,
        nodes: str = "trunk",
        min_steps: int = 0,
        one_cycle: bool = False,
        noise: float = 0,
        smoothing: float = 0,
    ) -> None:
        self.architecture = architecture
        self.attention = attention
        self.nodes = nodes
        self.regions = regions
        self.levels = levels
        self.graph = graph
        self.width = width
        self.dropout = dropout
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

    def _validate_params(self) -> None:
        super()._validate_params()
        if self.nodes == "trunk":
            check_levels(self.regions, self.levels)

    def _fewest_bands(self) -> int:
        return super()._fewest_bands() if self.nodes == "trunk" else 1

    def _program(self) -> Program:
        from leafboard_classifiers.networks.models import band_graph_net, graph_net
        from leafboard_classifiers.networks.program import program

        if self.nodes == "bands":
            shape = (self.n_features_in_, len(self.classes_), self.attention, self.regions)
            return program(band_graph_net, *shape, self.graph, self.width, self.dropout)
        trunk = (self.n_features_in_, len(self.classes_), ARCHITECTURES[self.architecture])
        head = (self.regions, tuple(self.levels), self.graph, self.width, self.dropout)
        return program(graph_net, *trunk, self.attention, *head)
