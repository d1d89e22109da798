"""What a network that is being fine-tuned sees of a photograph (Bera et al. 2024, 4.1.2)."""

from typing import Any

import numpy as np
from PIL import Image, ImageFilter

from leafboard_datasets import Floats

_DEGREES, _ZOOM, _BLUR = 25, 0.25, 1.0
_GREY = (124, 116, 104)


def crop_side(size: int) -> int:
    """The side of a view: 224 of 256."""
    return size * 7 // 8


def centre_view(image: Any, size: int) -> Floats:
    """The middle of an image of RGB bytes, resized to a square of `size`."""
    start, side = (size - crop_side(size)) // 2, crop_side(size)
    return np.asarray(_square(image, size), np.float32)[start : start + side, start : start + side]


def random_view(image: Any, size: int, rng: np.random.Generator) -> Floats:
    """Another crop of that square: turned, scaled, and half of the time blurred."""
    side, angle = crop_side(size), np.radians(rng.uniform(-_DEGREES, _DEGREES))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    matrix = turn / rng.uniform(1 - _ZOOM, 1 + _ZOOM)
    centre = size / 2 + rng.uniform(-0.5, 0.5, 2) * (size - side)
    to_source = np.c_[matrix, centre - matrix @ np.full(2, side / 2)].ravel().tolist()
    view = _square(image, size).transform(
        (side, side), Image.Transform.AFFINE, to_source, Image.Resampling.BILINEAR, fillcolor=_GREY
    )
    if (radius := rng.uniform(-_BLUR, _BLUR)) > 0:
        view = view.filter(ImageFilter.GaussianBlur(radius))
    return np.asarray(view, np.float32)


def _square(image: Any, size: int) -> Image.Image:
    pixels = np.asarray(image)
    if pixels.dtype != np.uint8 or pixels.shape[2:] != (3,):
        raise ValueError(
            f"An image must be RGB bytes (height, width, 3), not {pixels.dtype} {pixels.shape}."
        )
    return Image.fromarray(pixels).resize((size, size), Image.Resampling.BICUBIC)
