"""Read what Pillow would clip or drop: over 8 bits, bands in planes, and a fourth band."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError
from leafboard_datasets.core.limits import check_size

# Of fractions, then of 8, 12 and 16 bits: cameras keep 12 in a file of 16.
_WHITES = (1, 255, 4095, 65535)


class Deep(NamedTuple):
    """Grey or RGB values (height, width, 1 or 3), any opacity from 0 to 1, and an orientation."""

    colours: NDArray[Any]
    opacity: NDArray[Any] | None
    orientation: int = 1

    def least_white(self, path: Path) -> int:
        """The lowest of the usual white levels that holds its values."""
        low, high = self.colours.min(), self.colours.max()
        whites = [w for w in _WHITES[self.colours.dtype.kind != "f" :] if 0 <= low <= high <= w]
        if not whites:
            raise DataError(f"{path} holds values outside 0 to 65,535. Save it in 8 or 16 bits.")
        return whites[0]

    def as_bytes(self, white: int) -> NDArray[np.uint8]:
        """RGB bytes, on white where it is transparent."""
        values = np.minimum(self.colours * np.float32(255 / white), 255)
        if self.opacity is not None:
            values = 255 + (values - 255) * self.opacity
        return np.broadcast_to(np.rint(values), (*values.shape[:2], 3)).astype(np.uint8)


def read_deep(path: Path) -> Deep | None:
    """Such a TIFF or PNG. None for any other file."""
    with path.open("rb") as file:
        start = file.read(25)
    if start[:4] == b"\x89PNG" and start[24:] == b"\x10":
        import imagecodecs

        check_size(path.name, int.from_bytes(start[16:20]) * int.from_bytes(start[20:24]))
        return _parted(np.atleast_3d(imagecodecs.png_decode(path.read_bytes())), True)
    return _read_tiff(path) if start[:2] in (b"II", b"MM") else None


def _read_tiff(path: Path) -> Deep | None:
    import tifffile

    with tifffile.TiffFile(path) as file:
        page, pages = file.pages.first, same_sized_pages(file)
        bands, kinds = page.samplesperpixel, tifffile.PHOTOMETRIC
        if len(pages) > 1 or bands > 4:
            what = f"{len(pages)} pages" if len(pages) > 1 else f"{bands} bands"
            raise DataError(
                f"{path} holds {what}. Save each picture by itself, or list cubes in a manifest."
            )
        plain = page.photometric in (kinds.MINISBLACK, kinds.RGB)
        ordinary = bands == (3 if page.photometric == kinds.RGB else 1)
        if not plain or (page.bitspersample <= 8 and ordinary):
            return None
        check_size(path.name, page.size // bands)
        values = page.asarray()
        values = np.moveaxis(values, page.axes.index("S"), -1) if bands > 1 else values[..., None]
        deep = _parted(values, any(page.extrasamples))
        return deep._replace(orientation=int(page.tags.valueof("Orientation", 1)))


def same_sized_pages(file: Any) -> list[Any]:
    """A TIFF's pages without its previews, which are smaller."""
    return [page for page in file.pages if page.shape == file.pages.first.shape]


def _parted(values: NDArray[Any], may_be_opacity: bool) -> Deep:
    """A last band such as near infrared is left out. Opacity is mostly all or nothing."""
    count = 3 if values.shape[2] > 2 else 1
    last = values[..., count:]
    if not (last.size and may_be_opacity) or np.isin(last, (0, last.max())).mean() < 0.5:
        return Deep(values[..., :count], None)
    return Deep(values[..., :count], last / (last.max() or 1))
