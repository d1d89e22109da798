"""One photograph, which holds no pixels until they are asked for."""

import hashlib
from dataclasses import dataclass, field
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
    """

    path: Path
    name: str
    digest: str = field(repr=False)
    miniature: bytes = field(repr=False)
    side: int | None = None

    @classmethod
    def checked(cls, path: Path, name: str) -> Photo:
        """The photograph in a file, which is decoded to its end. Raises DataError."""
        from leafboard_datasets.readers.photographs.pixels import decoded

        miniature = decoded(path, _THUMBNAIL_SIDE, spare=4).convert("L").tobytes()
        return cls(path.resolve(), name, _digest(path), miniature)

    def thumbnail(self) -> NDArray[np.uint8]:
        """A small grey square of it, without reading the file again."""
        return np.frombuffer(self.miniature, np.uint8).reshape(_THUMBNAIL_SIDE, -1)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        from leafboard_datasets.readers.photographs.pixels import decoded

        if _digest(self.path) != self.digest:
            raise DataError(f"{self.path} has changed since it was loaded. Start again.")
        return np.array(decoded(self.path, self.side), dtype)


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
