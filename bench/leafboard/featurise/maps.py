"""A backbone's feature maps, in a file for each photograph."""

import io
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard.store.files import replacing
from leafboard_classifiers import ModelError
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_datasets import Photo


@dataclass(frozen=True, slots=True)
class StoredMap:
    """A photograph's map, which `np.asarray` reads: (height, width, channels)."""

    path: Path
    photo: Photo

    @property
    def made(self) -> bool:
        """Whether its file is there, and ends in the checksum of the rest."""
        content = self.path.read_bytes() if self.path.exists() else b""
        return content[-4:] == _checksum(content[:-4])

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(np.load(self.path), dtype)


def make_maps(backbone: Backbone, wanted: Sequence[StoredMap]) -> None:
    """Run the backbone on each photograph, and store its map in half precision."""
    from leafboard_classifiers.photographs.pretrained import extractor

    images = np.array([np.asarray(replace(stored.photo, side=backbone.size)) for stored in wanted])
    for stored, values in zip(wanted, extractor(backbone)(images), strict=True):
        if not np.abs(values).max() <= np.finfo(np.float16).max:
            raise ModelError(
                f"The weights of {backbone.name} give {stored.photo.name} no finite map."
            )
        stored.path.parent.mkdir(parents=True, exist_ok=True)
        np.save(content := io.BytesIO(), values.astype(np.float16))
        with replacing(stored.path) as file:
            file.write(content.getvalue() + _checksum(content.getvalue()))


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(4)
