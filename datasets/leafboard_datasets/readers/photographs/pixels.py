"""A photograph's pixels as a viewer shows them: upright, in RGB, and on white where transparent."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, ImageSequence, UnidentifiedImageError

from leafboard_datasets.core.errors import DataError, reading

_KNOWN = "JPEG, PNG, WebP, TIFF, BMP, GIF or AVIF"
# Of fractions, then of 8, 12 and 16 bits: cameras keep 12 in a file of 16.
_WHITES = (1, 255, 4095, 65535)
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


def decoded(path: Path, side: int | None, spare: int = 2) -> Image.Image:
    """The image, perhaps as a square of this `side`.

    A JPEG is decoded at a fraction of its size, which is quicker, but at `spare` times that side.
    """
    with reading(path, "a photograph"), _opened(path) as image:
        _refuse_stacks(image, path)
        if side is not None:
            image.draft(None, (spare * side, spare * side))
        ImageOps.exif_transpose(image, in_place=True)
        rgb = _as_rgb(image, path)
    return rgb if side is None else rgb.resize((side, side), Image.Resampling.BICUBIC)


def _opened(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=_FORMATS)
    except Image.DecompressionBombError:
        most = 2 * (Image.MAX_IMAGE_PIXELS or 0) // 10**6
        raise DataError(f"{path} is past the limit of {most} megapixels. Shrink it.") from None
    except UnidentifiedImageError:
        raise DataError(f"{path} is corrupt, or not {_KNOWN}. Save it again as one.") from None


def _refuse_stacks(image: Image.Image, path: Path) -> None:
    """A TIFF's second page is another band or picture, unless it is a smaller preview."""
    if image.format == "TIFF" and len(sizes := [p.size for p in ImageSequence.Iterator(image)]) > 1:
        if sizes[1] == sizes[0]:
            raise DataError(f"{path} holds {len(sizes)} pages. Save each picture by itself.")
        image.seek(0)


def _as_rgb(image: Image.Image, path: Path) -> Image.Image:
    if image.mode.startswith("I") or image.mode == "F":
        # Pillow's own conversion would clip everything above 255 to white.
        values = np.asarray(image)
        whites = [w for w in _WHITES[image.mode != "F" :] if 0 <= values.min() <= values.max() <= w]
        if not whites:
            raise DataError(f"{path} holds values outside 0 to 65,535. Save it in 8 or 16 bits.")
        image = Image.fromarray(np.rint(values * (255 / whites[0])).astype(np.uint8))
    if image.has_transparency_data:
        paper = Image.new("RGBA", image.size, "white")
        image = Image.alpha_composite(paper, image.convert("RGBA"))
    return image.convert("RGB")
