"""A photograph's pixels as a viewer shows them: upright, in RGB, and on white where transparent."""

from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from leafboard_datasets.core.errors import DataError, reading
from leafboard_datasets.readers.photographs.deep import read_deep

_KNOWN = "JPEG, PNG, WebP, TIFF, BMP, GIF or AVIF"
_FORMATS = ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF")


def starts_like_an_image(path: Path) -> bool:
    """Whether a file's first bytes are those of a known format."""
    try:
        with Image.open(path, formats=_FORMATS):
            return True
    except Image.DecompressionBombError:
        return True
    except OSError, ValueError:
        return False


def decoded(
    path: Path, side: int | None, white: int | None = None, spare: int = 2
) -> tuple[Image.Image, int | None]:
    """The image, perhaps as a square of this `side`; and if it is deep, its white level.

    That is `white`, or else the least that holds its values. A JPEG is decoded at a fraction of its
    size, which is quicker, but at `spare` times that side.
    """
    with reading(path, "a photograph"):
        if (deep := read_deep(path)) is None:
            rgb, white = _ordinary(path, side and spare * side), None
        else:
            white = 255 if deep.colours.dtype == np.uint8 else white or deep.least_white(path)
            rgb = Image.fromarray(deep.as_bytes(white))
            rgb.getexif()[ExifTags.Base.Orientation] = deep.orientation
            ImageOps.exif_transpose(rgb, in_place=True)
            white = None if deep.colours.dtype == np.uint8 else white
    return rgb if side is None else rgb.resize((side, side), Image.Resampling.BICUBIC), white


def _ordinary(path: Path, least_side: int | None) -> Image.Image:
    with _opened(path) as image:
        if least_side is not None:
            image.draft(None, (least_side, least_side))
        ImageOps.exif_transpose(image, in_place=True)
        if not image.has_transparency_data:
            return image.convert("RGB")
        paper = Image.new("RGBA", image.size, "white")
        return Image.alpha_composite(paper, image.convert("RGBA")).convert("RGB")


def _opened(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=_FORMATS)
    except Image.DecompressionBombError:
        most = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 10**6
        raise DataError(f"{path} is past the limit of {most} megapixels. Shrink it.") from None
    except UnidentifiedImageError:
        raise DataError(f"{path} is corrupt, or not {_KNOWN}. Save it again as one.") from None
