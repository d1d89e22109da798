"""One photograph, which holds no pixels until they are asked for."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard_datasets.core.errors import DataError

_THUMBNAIL_SIDE = 32

_SUFFIXES = ".jpg .jpeg .jpe .jfif .png .webp .tif .tiff .bmp .gif .avif"
_UNREADABLE = ".heic .heif .jxl .dng .cr2 .cr3 .nef .arw .orf .raf .rw2"


@dataclass(frozen=True, slots=True)
class Photo:
    """A photograph on disk. `np.asarray(photo)` gives its upright RGB bytes, (height, width, 3).

    Attributes:
        name: Its path from the dataset's folder or manifest.
        digest: A hash of the file.
        miniature: The bytes of `thumbnail`.
        side: If set, the pixels are resized to a square of this many a side.
        own_white: With over 8 bits, the least of the usual white levels that holds its values.
        white: The level that is taken for white, where its dataset needs another than that.
    """

    path: Path
    name: str
    digest: str = field(repr=False)
    miniature: bytes = field(repr=False)
    side: int | None = None
    own_white: int | None = None
    white: int | None = None

    @property
    def identity(self) -> str:
        """Equal for two photographs only if their pixels are."""
        return f"{self.digest}-{self.white}" if self.white else self.digest

    def with_white(self, level: int | None) -> Photo:
        """The same, with this level for white if it has over 8 bits."""
        if self.own_white is None or level is None:
            return self
        return replace(self, white=None if level == self.own_white else level)

    @classmethod
    def checked(cls, path: Path, name: str) -> Photo:
        """The photograph in a file, which is decoded to its end. Raises DataError."""
        from leafboard_datasets.readers.photographs.pixels import decoded

        image, white = decoded(path, _THUMBNAIL_SIDE, spare=4)
        return cls(path.resolve(), name, _digest(path), image.convert("L").tobytes(), None, white)

    def thumbnail(self) -> NDArray[np.uint8]:
        """A small grey square of it, without reading the file again."""
        return np.frombuffer(self.miniature, np.uint8).reshape(_THUMBNAIL_SIDE, -1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        from leafboard_datasets.readers.photographs.pixels import decoded

        if _digest(self.path) != self.digest:
            raise DataError(f"{self.path} has changed since it was loaded. Start again.")
        return np.array(decoded(self.path, self.side, self.white)[0], dtype)


def white_level(photos: Iterable[Photo]) -> int | None:
    """The one level that holds the values of all those with over 8 bits, if there are any."""
    return max((photo.own_white or 0 for photo in photos), default=0) or None


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def has_photo_suffix(path: Path) -> bool:
    """Whether its name says that a file is a photograph."""
    return path.suffix.lower() in f"{_SUFFIXES} {_UNREADABLE}".split()


def is_photo(path: Path) -> bool:
    """Whether its name or its first bytes say so."""
    from leafboard_datasets.readers.photographs.pixels import starts_like_an_image

    return has_photo_suffix(path) or (path.is_file() and starts_like_an_image(path))
