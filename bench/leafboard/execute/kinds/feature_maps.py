"""A backbone's feature maps, in a file for each photograph.

The backbone runs once for each, whatever the folds, the models and the runs.
"""

import io
import zlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard.console.terminal import progress_bar
from leafboard.core.study import Options
from leafboard.execute.pool import default_jobs, in_workers
from leafboard.store.cache import maps_folder
from leafboard.store.files import replacing
from leafboard_classifiers import Backbone, ModelError
from leafboard_datasets import Photo

_AT_ONCE = 16
# Starting a worker takes about as long as this many photographs.
_FEWEST_FOR_A_WORKER = 128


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


def stored_maps(
    photos: Sequence[Photo], backbone: Backbone, options: Options, root: Path | None
) -> list[StoredMap]:
    """Each photograph's map, made if it is not yet below `root` or in the cache."""
    folder = maps_folder(backbone.digest(), root)
    maps = [StoredMap(folder / f"{photo.identity}.leafboard.npy", photo) for photo in photos]
    if missing := {stored.path: stored for stored in maps if not stored.made}:
        _make_in_workers(backbone, list(missing.values()), options)
    return maps


def _make_in_workers(backbone: Backbone, missing: list[StoredMap], options: Options) -> None:
    jobs = min(options.jobs or default_jobs(0), -(-len(missing) // _FEWEST_FOR_A_WORKER))
    calls = [(backbone, missing[i : i + _AT_ONCE]) for i in range(0, len(missing), _AT_ONCE)]
    # Where Keras downloads the weights, one worker goes first, lest several write one file.
    stages = [calls] if backbone.weights_file() else [calls[:1], calls[1:]]
    with progress_bar(len(missing), options.progress, "photographs") as advance:
        for stage in stages:
            with closing(in_workers(make_maps, stage, jobs, options.cache)) as done:
                for number, _ in done:
                    advance(backbone.name, len(stage[number][1]))


def make_maps(backbone: Backbone, wanted: Sequence[StoredMap]) -> None:
    """Run the backbone on each photograph, and store its map in half precision."""
    from leafboard_classifiers import extractor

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
