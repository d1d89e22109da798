"""The backbones' layers. Those from timm bear the names of its weights.

Each function maps normalised images (batch, size, size, 3) to the last feature maps.
"""

from collections.abc import Callable, Sequence
from functools import partial

from leafboard_classifiers.networks.backend import keras
from leafboard_classifiers.networks.fast_layers import Tensor
from leafboard_classifiers.photographs.layers import DepthwiseConv2D, SeparableConv2D

layers = keras.layers
# PyTorch's, at which the running statistics follow a few dozen batches.
_MOMENTUM = 0.9


def _conv(
    x: Tensor,
    names: tuple[str, str],
    filters: int | None,
    kernel: int | tuple[int, int] = 1,
    stride: int = 1,
    activation: str | None = "relu",
    padded: bool = True,
    epsilon: float = 1e-5,
) -> Tensor:
    """A convolution, depthwise without `filters`, and its batch normalisation."""
    if padded and stride > 1 and isinstance(kernel, int) and kernel > 1:
        # PyTorch pads both sides alike. With a stride, Keras's "same" does not.
        x = layers.ZeroPadding2D(kernel // 2)(x)
    make = DepthwiseConv2D if filters is None else partial(layers.Conv2D, filters)
    padding = "same" if padded and stride == 1 else "valid"
    x = make(kernel, strides=stride, padding=padding, use_bias=False, name=names[0])(x)
    x = layers.BatchNormalization(momentum=_MOMENTUM, epsilon=epsilon, name=names[1])(x)
    return x if activation is None else layers.Activation(activation)(x)


def resnet(x: Tensor, depths: Sequence[int], bottleneck: bool) -> Tensor:
    """ResNet (He et al. 2016), with the stride in each block's 3 x 3 convolution."""
    x = layers.MaxPooling2D(3, 2)(layers.ZeroPadding2D()(_conv(x, ("conv1", "bn1"), 64, 7, 2)))
    for stage, depth in enumerate(depths):
        for index in range(depth):
            block, width = f"layer{stage + 1}.{index}", 64 * 2**stage
            stride, shortcut = 2 if stage and not index else 1, x
            wide = [(width, 1, 1), (width, 3, stride), (4 * width, 1, 1)]
            shapes = wide if bottleneck else [(width, 3, stride), (width, 3, 1)]
            for n, shape in enumerate(shapes, start=1):
                names = (f"{block}.conv{n}", f"{block}.bn{n}")
                x = _conv(x, names, *shape, activation="relu" if n < len(shapes) else None)
            if shortcut.shape != x.shape:
                names = (f"{block}.downsample.0", f"{block}.downsample.1")
                shortcut = _conv(shortcut, names, x.shape[-1], 1, stride, None)
            x = layers.ReLU()(x + shortcut)
    return x


def mobilenet_v2(x: Tensor) -> Tensor:
    """MobileNet-V2 (Sandler et al. 2018)."""
    x = _conv(x, ("conv_stem", "bn1"), 32, 3, 2, "relu6")
    x = _conv(x, ("blocks.0.0.conv_dw", "blocks.0.0.bn1"), None, 3, 1, "relu6")
    x = _conv(x, ("blocks.0.0.conv_pw", "blocks.0.0.bn2"), 16, activation=None)
    stages = [(24, 2, 2), (32, 3, 2), (64, 4, 2), (96, 3, 1), (160, 3, 2), (320, 1, 1)]
    for stage, (width, depth, stride) in enumerate(stages, start=1):
        for index in range(depth):
            block, step = f"blocks.{stage}.{index}", 1 if index else stride
            y = _conv(x, (f"{block}.conv_pw", f"{block}.bn1"), 6 * x.shape[-1], 1, 1, "relu6")
            y = _conv(y, (f"{block}.conv_dw", f"{block}.bn2"), None, 3, step, "relu6")
            y = _conv(y, (f"{block}.conv_pwl", f"{block}.bn3"), width, activation=None)
            x = x + y if index else y
    return _conv(x, ("conv_head", "bn2"), 1280, activation="relu6")


def inception_v3(x: Tensor) -> Tensor:
    """Inception-V3 (Szegedy et al. 2016), without its auxiliary classifier."""
    x = _unit(x, "Conv2d_1a_3x3", 32, 3, 2)
    x = _unit(_unit(x, "Conv2d_2a_3x3", 32, 3, padded=False), "Conv2d_2b_3x3", 64, 3)
    x = _unit(layers.MaxPooling2D(3, 2)(x), "Conv2d_3b_1x1", 80)
    x = layers.MaxPooling2D(3, 2)(_unit(x, "Conv2d_4a_3x3", 192, 3, padded=False))
    row, column = (1, 7), (7, 1)
    for block, pooled in (("Mixed_5b", 32), ("Mixed_5c", 64), ("Mixed_5d", 64)):
        five = _chain(x, f"{block}.branch5x5", (48, 1), (64, 5))
        double = _chain(x, f"{block}.branch3x3dbl", (64, 1), (96, 3), (96, 3))
        x = _mixed(x, block, 64, [five, double], pooled)
    double = _chain(x, "Mixed_6a.branch3x3dbl", (64, 1), (96, 3), (96, 3, 2))
    x = _halved(x, _unit(x, "Mixed_6a.branch3x3", 384, 3, 2), double)
    for block, n in (("Mixed_6b", 128), ("Mixed_6c", 160), ("Mixed_6d", 160), ("Mixed_6e", 192)):
        seven = _chain(x, f"{block}.branch7x7", (n, 1), (n, row), (192, column))
        shapes = (n, 1), (n, column), (n, row), (n, column), (192, row)
        x = _mixed(x, block, 192, [seven, _chain(x, f"{block}.branch7x7dbl", *shapes)], 192)
    seven = _chain(x, "Mixed_7a.branch7x7x3", (192, 1), (192, row), (192, column), (192, 3, 2))
    x = _halved(x, _chain(x, "Mixed_7a.branch3x3", (192, 1), (320, 3, 2)), seven)
    for block in ("Mixed_7b", "Mixed_7c"):
        single = _forked(_chain(x, f"{block}.branch3x3", (384, 1)), f"{block}.branch3x3_2")
        double = _chain(x, f"{block}.branch3x3dbl", (448, 1), (384, 3))
        x = _mixed(x, block, 320, single + _forked(double, f"{block}.branch3x3dbl_3"), 192)
    return x


def _unit(
    x: Tensor,
    name: str,
    filters: int,
    kernel: int | tuple[int, int] = 1,
    stride: int = 1,
    padded: bool = True,
) -> Tensor:
    names = (f"{name}.conv", f"{name}.bn")
    return _conv(x, names, filters, kernel, stride, "relu", padded and stride == 1, 1e-3)


def _chain(x: Tensor, name: str, *shapes: tuple[Tensor, ...]) -> Tensor:
    for n, shape in enumerate(shapes, start=1):
        x = _unit(x, f"{name}_{n}", *shape)
    return x


def _forked(x: Tensor, name: str) -> list[Tensor]:
    return [_unit(x, f"{name}a", 384, (1, 3)), _unit(x, f"{name}b", 384, (3, 1))]


def _mixed(x: Tensor, block: str, direct: int, branches: list[Tensor], pooled: int) -> Tensor:
    # PyTorch counts the padding in its average, which Keras's "same" does not.
    average = layers.AveragePooling2D(3, 1)(layers.ZeroPadding2D()(x))
    first = _unit(x, f"{block}.branch1x1", direct)
    return layers.Concatenate()([first, *branches, _unit(average, f"{block}.branch_pool", pooled)])


def _halved(x: Tensor, *branches: Tensor) -> Tensor:
    return layers.Concatenate()([*branches, layers.MaxPooling2D(3, 2)(x)])


def xception(x: Tensor) -> Tensor:
    """Xception (Chollet 2017) as `keras.applications` has it, with our separable convolutions."""

    def copied(layer: keras.layers.Layer) -> keras.layers.Layer:
        kind = SeparableConv2D if isinstance(layer, layers.SeparableConv2D) else type(layer)
        momentum = {"momentum": _MOMENTUM} if kind is layers.BatchNormalization else {}
        return kind.from_config(layer.get_config() | momentum)

    stock = keras.applications.Xception(include_top=False, weights=None, input_shape=x.shape[1:])
    return keras.models.clone_model(stock, clone_function=copied)(x)


TRUNKS: dict[str, Callable[[Tensor], Tensor]] = {
    "mobilenet-v2": mobilenet_v2,
    "resnet50": partial(resnet, depths=(3, 4, 6, 3), bottleneck=True),
    "inception-v3": inception_v3,
    "xception": xception,
    "resnet18": partial(resnet, depths=(2, 2, 2, 2), bottleneck=False),
}
