"""Photographs, which reach a model through a backbone, and are explained by Grad-CAM and t-SNE."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from leafboard.core.record import Arrays
from leafboard.core.sampling import spread_over_classes
from leafboard.core.study import Options
from leafboard.core.trial import Samples, Task
from leafboard.execute.kinds.feature_maps import stored_maps
from leafboard.execute.kinds.measurements import Measurements
from leafboard_classifiers import Backbone, CandidateModel, Input, crop_side
from leafboard_datasets import Floats, Ints

_MOST_SHOWN, _MOST_OF_A_CLASS, _MOST_EMBEDDED, _FEWEST_EMBEDDED = 36, 3, 1000, 5
_THUMBNAIL_SIDE = 160


class Photographs(Measurements):
    """Samples that are photographs. `Measurements` says what each method is for."""

    explains_every_fold = False

    def __init__(self, backbone: Backbone) -> None:
        self._backbone = backbone

    def inputs(self, values: Any, form: Input, options: Options, root: Path | None) -> Any:
        """Pooled features (photos, channels), or a sequence of maps or of square images."""
        if form == "images":
            return np.fromiter((replace(p, side=self._backbone.size) for p in values), object)
        maps = stored_maps(values, self._backbone, options, root)
        if form == "feature maps":
            return np.fromiter(maps, object)
        return np.array([np.asarray(m, np.float32).mean(axis=(0, 1)) for m in maps], np.float64)

    def explained(self, model: CandidateModel, task: Task, samples: Samples) -> Arrays:
        classifier, test, found = model.classifier_, task.fold.test, Arrays()
        y = samples.y[test]
        if hasattr(classifier, "grad_cam"):
            X = samples.X[test[shown := _shown_rows(y)]]
            heat = np.asarray(classifier.grad_cam(X, model.predict(X)), np.float32)
            # A network that takes images sees their middle.
            cover = crop_side(256) / 256 if getattr(classifier, "input", None) == "images" else 1
            found |= {"shown": shown, "heat": heat, "cover": np.array(cover)}
        embedded = spread_over_classes(y, max(1, _MOST_EMBEDDED // len(np.unique(y))))
        if len(embedded) >= _FEWEST_EMBEDDED:
            X = samples.X[test[embedded]]
            features = classifier.embed(X) if hasattr(classifier, "embed") else X
            if np.ndim(features) == 2:
                found |= {"embedded": embedded, "plane": _t_sne(features, task.seed)}
        return found

    def thumbnails(self, values: Any, y: Ints) -> NDArray[np.uint8]:
        """Small squares, as a backbone sees them: shape (photos, side, side, 3)."""
        shown = values[_shown_rows(y)]
        return np.stack([np.asarray(replace(photo, side=_THUMBNAIL_SIDE)) for photo in shown])

    def vectors(self, model: CandidateModel, X: Any) -> Floats:
        """Maps and images as the classifier embeds them, else as their means."""
        if X.ndim == 2:
            return super().vectors(model, X)
        if hasattr(model.classifier_, "embed"):
            return np.asarray(model.classifier_.embed(X), np.float64)
        return np.array([np.asarray(item, np.float64).mean(axis=(0, 1)) for item in X])

    def checks(self, X: Any, y: Ints) -> Floats:
        """For maps or images, one in its mean colour."""
        if X.ndim == 2:
            return super().checks(X, y)
        item = np.asarray(X[0])
        return np.full((1, *item.shape), item.mean(axis=(0, 1), dtype=float).astype(item.dtype))


def _shown_rows(y: Ints) -> Ints:
    """Which test photographs get a Grad-CAM. No model's answer has a say in it."""
    each = np.clip(_MOST_SHOWN // len(np.unique(y)), 1, _MOST_OF_A_CLASS)
    return spread_over_classes(y, each)[:_MOST_SHOWN]


def _t_sne(features: Floats, seed: int) -> Floats:
    """Features (rows, channels) on a plane, shape (rows, 2)."""
    from sklearn.manifold import TSNE

    perplexity = min(30, (len(features) - 1) / 3)
    plane: Floats = TSNE(perplexity=perplexity, random_state=seed).fit_transform(features)
    return plane
