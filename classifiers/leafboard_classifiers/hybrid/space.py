"""The structures that a hybrid ANN may take, and their encoding for a metaheuristic."""

from typing import NamedTuple

import numpy as np

from leafboard_datasets import Floats

MOST_LAYERS = 3
MOST_NEURONS = 25
TRANSFERS = ("satlins", "radbas", "softmax", "purelin", "tansig", "logsig", "poslin")
TRAININGS = ("trainlm", "trainscg", "trainrp", "traingdm")

# The number of choices for each gene: the depth, each layer's width and transfer, the training.
_CHOICES = np.repeat(
    [MOST_LAYERS, MOST_NEURONS, len(TRANSFERS), len(TRAININGS)], [1, MOST_LAYERS, MOST_LAYERS, 1]
)
GENES = len(_CHOICES)


class Structure(NamedTuple):
    """An MLP's hidden widths, with its transfer and training functions by MATLAB's names."""

    neurons: tuple[int, ...]
    transfers: tuple[str, ...]
    training: str

    def check(self) -> None:
        """Raise a ValueError unless it lies in the space."""
        widths = all(n in range(1, MOST_NEURONS + 1) and isinstance(n, int) for n in self.neurons)
        if not (widths and 1 <= len(self.neurons) <= MOST_LAYERS):
            raise ValueError(
                f"neurons must be 1 to {MOST_LAYERS} numbers from 1 to {MOST_NEURONS}."
            )
        if len(self.transfers) != len(self.neurons) or not set(self.transfers) <= set(TRANSFERS):
            raise ValueError(f"transfers must name, for each layer, one of {', '.join(TRANSFERS)}.")

    def parameters(self, inputs: int, outputs: int) -> int:
        """The number of weights and biases."""
        widths = np.array([inputs, *self.neurons, outputs])
        return int((widths[:-1] + 1) @ widths[1:])


def decode(position: Floats) -> Structure:
    """The structure at a point of the cube [-1, 1] ** GENES. Every choice gets an equal slice."""
    choice = np.clip((position + 1) / 2 * _CHOICES, 0, _CHOICES - 1).astype(int).tolist()
    depth = choice[0] + 1
    return Structure(
        neurons=tuple(width + 1 for width in choice[1:][:depth]),
        transfers=tuple(TRANSFERS[index] for index in choice[1 + MOST_LAYERS :][:depth]),
        training=TRAININGS[choice[-1]],
    )
