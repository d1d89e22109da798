"""Photographs, through the backbone that a model was trained on."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from leafboard.featurise.inputs import Featuriser
from leafboard.saved.rows import row_facts
from leafboard.saved.tally import Tally
from leafboard.saved.trained import Trained, as_vectors
from leafboard.study import Options
from leafboard_classifiers import ModelError
from leafboard_classifiers.photographs.backbone import Backbone
from leafboard_datasets import DataError
from leafboard_datasets.table import Table


def predict_photos(
    trained: Trained, table: Table, weights: Path | None, progress: bool
) -> tuple[pd.DataFrame, list[str]]:
    """The answers beside each photograph's file and any other columns; and notes."""
    if table.photos is None:
        raise DataError(f"The model takes photographs, and {table.source} holds none.")
    backbone, count = _backbone(trained, weights), len(table.photos)
    tally = Tally(trained, count)
    # New photographs are seldom seen twice, and their maps would only fill the cache.
    with TemporaryDirectory(prefix="leafboard-") as folder:
        featuriser = Featuriser(Options.of(progress=progress), Path(folder))
        X: Any = featuriser.inputs(table.photos, backbone, trained.inputs.kind)
        tally.add(np.arange(count), X, trained.region.distance(as_vectors(trained.estimator, X)))
    return tally.table(row_facts(trained, table, used=())), list(table.notes)


def _backbone(trained: Trained, weights: Path | None) -> Backbone:
    """The file names a known backbone and a digest. Only the user may name a file of weights."""
    backbone = Backbone.named(str(trained.inputs.backbone), weights)
    if trained.inputs.kind != "images" and backbone.digest() != trained.inputs.digest:
        raise ModelError(
            f"The model was trained on other weights of {backbone.name} than "
            f"{weights or 'the published ones'}. Name the file that `fit` had with --weights."
        )
    return backbone
