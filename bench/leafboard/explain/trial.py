"""Explaining a trial's fitted model on its test rows."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np

from leafboard.execute.task import Samples, Task
from leafboard.explain.bands import band_importance, stretch_edges
from leafboard.explain.photographs import embedded_rows, shown_rows, t_sne
from leafboard.store.record import Arrays
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.photographs.views import crop_side


def explanation(model: CandidateModel, task: Task, samples: Samples) -> Arrays:
    """What the model looked at. `Record.explanation` describes the arrays."""
    # Whatever the model has to warn of, its trial has recorded.
    with warnings.catch_warnings(action="ignore"):
        if model.backbone is not None:
            return dict(_of_photographs(model, task, samples))
        edges, labels = stretch_edges(samples.X.shape[1], samples.axis), samples.classes[samples.y]
        drops = band_importance(model.predict, samples.X, labels, task.test, edges, task.seed)
        return {"edges": edges, "drops": drops}


def _of_photographs(
    model: CandidateModel, task: Task, samples: Samples
) -> Iterator[tuple[str, Any]]:
    classifier, y = model.classifier_, samples.y[task.test]
    if hasattr(classifier, "grad_cam"):
        shown = shown_rows(y)
        X = samples.X[task.test[shown]]
        yield "shown", shown
        yield "heat", np.asarray(classifier.grad_cam(X, model.predict(X)), np.float32)
        # A network that takes images sees their middle.
        takes_images = getattr(classifier, "input", None) == "images"
        yield "cover", np.array(crop_side(256) / 256 if takes_images else 1)
    if len(embedded := embedded_rows(y)):
        X = samples.X[task.test[embedded]]
        features = classifier.embed(X) if hasattr(classifier, "embed") else X
        if np.ndim(features) == 2:
            yield "embedded", embedded
            yield "plane", t_sne(features, task.seed)
