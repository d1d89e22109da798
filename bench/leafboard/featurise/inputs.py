"""A backbone runs once for each photograph, whatever the folds, the models and the runs."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard.execute.capacity import default_jobs
from leafboard.execute.chores import in_workers
from leafboard.featurise.maps import StoredMap, make_maps
from leafboard.report.progress import progress_bar
from leafboard.store.cache import maps_folder
from leafboard.study import Options
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_classifiers.registry import Input
from leafboard_datasets.cache import cache_folder

_AT_ONCE = 16
# Starting a worker takes about as long as this many photographs.
_FEWEST_FOR_A_WORKER = 128


class Featuriser:
    """Gives photographs in the form that a model takes. Maps go below `folder`, else the cache."""

    def __init__(self, options: Options, folder: Path | None = None) -> None:
        self._options, self._folder = options, folder

    def inputs(self, photos: NDArray[np.object_], backbone: Backbone, kind: Input) -> NDArray[Any]:
        """Pooled features (photos, channels), or a sequence of maps or of square images."""
        if kind == "images":
            return np.fromiter((replace(photo, side=backbone.size) for photo in photos), object)
        folder = maps_folder(backbone.digest(), self._folder)
        maps = [StoredMap(folder / f"{photo.digest}.leafboard.npy", photo) for photo in photos]
        if missing := {stored.path: stored for stored in maps if not stored.made}:
            self._make(backbone, list(missing.values()))
        if kind == "feature maps":
            return np.fromiter(maps, object)
        return np.array([np.asarray(m, np.float32).mean(axis=(0, 1)) for m in maps], np.float64)

    def _make(self, backbone: Backbone, missing: list[StoredMap]) -> None:
        jobs = min(self._options.jobs or default_jobs(0), -(-len(missing) // _FEWEST_FOR_A_WORKER))
        calls = [(backbone, missing[i : i + _AT_ONCE]) for i in range(0, len(missing), _AT_ONCE)]
        # Where Keras downloads the weights, one worker goes first, lest several write one file.
        stages = [calls] if backbone.weights_file() else [calls[:1], calls[1:]]
        with progress_bar(len(missing), self._options.progress, "photographs") as advance:
            for stage in stages:
                with closing(in_workers(make_maps, stage, jobs, self._options.cache)) as done:
                    for number, _ in done:
                        advance(backbone.name, len(stage[number][1]))


@contextmanager
def featuriser(options: Options) -> Iterator[Featuriser]:
    """A featuriser whose maps last in the cache or, without one, until the block ends."""
    nearest = next(path for path in (cache_folder(), *cache_folder().parents) if path.exists())
    if options.cache and nearest.is_dir() and os.access(nearest, os.W_OK):
        yield Featuriser(options)
    else:
        with TemporaryDirectory(prefix="leafboard-") as folder:
            yield Featuriser(options, Path(folder))
