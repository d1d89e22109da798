"""The structures that a hybrid ANN may take, and their encoding for a metaheuristic."""

from typing import NamedTuple

import numpy as np

from leafboard_classifiers.arrays import Floats

MOST_LAYERS = 3
MOST_NEURONS = 25
TRANSFERS = ("satlins", "radbas", "softmax", "purelin", "tansig", "logsig", "poslin")

# The number of choices for each gene: the depth, each layer's width, each layer's transfer.
_CHOICES = np.array([MOST_LAYERS] + [MOST_NEURONS] * MOST_LAYERS + [len(TRANSFERS)] * MOST_LAYERS)
GENES = len(_CHOICES)


class Structure(NamedTuple):
    """The hidden layers of an MLP: their widths, and their transfer functions by MATLAB's names."""

    neurons: tuple[int, ...]
    transfers: tuple[str, ...]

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
    )
