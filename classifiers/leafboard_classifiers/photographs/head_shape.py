"""The settings that shape PND-Net after its backbone."""

from typing import NamedTuple


class HeadShape(NamedTuple):
    """The settings that shape the network, after any ablation."""

    regions: int
    levels: tuple[int, ...]
    graph: str
    layers: int
    width: int | None
    dropout: float
    ablation: str | None

    @property
    def keeps_nodes(self) -> bool:
        """Whether the head needs each node, and not just their mean."""
        return self.ablation == "regions-only" or (self.graph != "complete" and self.layers > 0)
