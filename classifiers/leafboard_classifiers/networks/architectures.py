"""The papers' convolutional networks, as their tables give them.

Convolutions have valid padding, stride 1 and ReLU. Pooling takes the larger of each two.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Conv:
    """A convolution of `filters` kernels, each `kernel` bands wide."""

    filters: int
    kernel: int


@dataclass(frozen=True)
class Pool:
    """Max-pooling by two."""


@dataclass(frozen=True)
class Dense:
    """A hidden dense layer with ReLU, after the convolutions."""

    units: int


Architecture = tuple[Conv | Pool | Dense, ...]

# fmt: off
CNN1 = (Conv(32, 7), Pool(), Conv(64, 3), Pool(), Conv(128, 3))
CNN2 = (
    Conv(32, 7), Pool(), Conv(64, 5), Pool(), Conv(128, 5), Pool(), Conv(256, 3), Pool(),
    Conv(512, 3),
)
CNN3 = (
    Conv(64, 7), Pool(), Conv(128, 5), Conv(128, 5), Pool(), Conv(256, 5), Pool(),
    Conv(256, 5), Pool(), Conv(512, 3),
)
CNN4 = (
    Conv(64, 7), Pool(), Conv(128, 5), Conv(128, 5), Pool(), Conv(256, 5), Conv(256, 5), Pool(),
    Conv(512, 3), Pool(), Conv(512, 3),
)
ALEXNET = (
    Conv(96, 11), Pool(), Conv(256, 5), Pool(), Conv(384, 3), Conv(384, 3), Conv(256, 3), Pool(),
    Dense(4096), Dense(4096),
)
VGG16: Architecture = (
    *[Conv(64, 3)] * 2, Pool(), *[Conv(128, 3)] * 2, Pool(), *[Conv(256, 3)] * 3, Pool(),
    *[Conv(512, 3)] * 3, Pool(), *[Conv(512, 3)] * 3, Pool(), Dense(4096), Dense(4096),
)
# fmt: on
CNN_2023 = (Conv(64, 12), *CNN3[1:])

ARCHITECTURES: dict[str, Architecture] = {
    "cnn1": CNN1,
    "cnn2": CNN2,
    "cnn3": CNN3,
    "cnn4": CNN4,
    "cnn-2023": CNN_2023,
    "alexnet": ALEXNET,
    "vgg16": VGG16,
}


def fewest_bands(architecture: Architecture) -> int:
    """The shortest spectrum that leaves the last layer one position."""
    length = 1
    for layer in reversed(architecture):
        if isinstance(layer, Conv):
            length += layer.kernel - 1
        elif isinstance(layer, Pool):
            length *= 2
    return length
