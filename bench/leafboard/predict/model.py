"""A fitted model: `predict`, `save`, and `leafboard.load_model`."""

import math
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, Unpack

import pandas as pd

from leafboard.console.terminal import say
from leafboard.core.errors import StudyError
from leafboard.core.options import PATHS, PredictOptions
from leafboard.modelfile import archive
from leafboard.modelfile.trained import Trained
from leafboard.predict import outputs
from leafboard.predict.class_map import ClassMap
from leafboard.predict.samples import predict_photos, predict_pixels, predict_rows
from leafboard.store.files import replacing
from leafboard_datasets import File, Strips, counted, open_unlabelled, with_options


class Model:
    """A classifier with its preprocessing, from `leafboard.fit` or `leafboard.load_model`.

    Attributes:
        classes: In the order of the score columns.
        about: How it was made: the model, its settings and preprocessing, the data and the seed.
    """

    def __init__(self, trained: Trained) -> None:
        self._trained = trained
        self.classes: list[Any] = trained.classes.tolist()
        self.about = trained.about

    def __repr__(self) -> str:
        about, classes = self.about, counted(len(self.classes), "class", "classes")
        steps = f" after {about['preprocess']}" if about["preprocess"] else ""
        data = f"{counted(about['samples'], 'sample')} of {about['dataset']}"
        return f"{about['model']}{steps}, trained on {data} in {classes}"

    def save(self, path: str | PathLike[str]) -> list[str]:
        """Write the model to one file. Only an earlier model is ever replaced.

        Returns:
            The plug-ins that loading it will have to trust.
        """
        path = Path(path).expanduser()
        archive.claim(path)
        path.parent.mkdir(parents=True, exist_ok=True)
        with replacing(path) as file:
            return list(archive.write(self._trained, file))

    @with_options
    def predict(
        self,
        data: Any,
        *,
        out: File = None,
        progress: bool = True,
        **options: Unpack[PredictOptions],
    ) -> pd.DataFrame:
        """Classify new samples. They need no labels, and may lie on another band axis.

        Args:
            data: Anything that `leafboard.compare` reads, or an array (rows, columns, bands).
            out: A CSV file for the table. A cube's class map is written beside it.
            progress: Say what was read, assumed and flagged, on standard error.

        Returns:
            A row for each row or pixel of the data, in its order: where it came from, `predicted`,
            `far` from the training data, its `distance`, a `note`, and each class's score.

        Raises:
            ValueError: The data does not suit the model, or `out` would replace another's file.
        """
        scale, weights = options.get("scale"), options.get("weights")
        self._check_options(scale, options.get("bands"), weights)
        inputs = [data, *(options.get(name) for name in PATHS)]
        if out is not None:
            outputs.claim_table(out := Path(out).expanduser(), inputs)
        source = open_unlabelled(data, self.about["roles"], **options)
        if isinstance(source, Strips):
            files = None if out is None else outputs.claim_map(out, inputs)
            table, notes = self._map(source, scale, files)
        elif self._trained.inputs.backbone:
            table, notes = predict_photos(self._trained, source, weights, progress)
        else:
            table, notes = predict_rows(self._trained, source, scale)
        if isinstance(data, pd.DataFrame):
            table.index = data.index
        if out is not None:
            outputs.write_table(table, out)
            notes.append(f"The predictions are in {out}")
        if progress:
            for note in notes:
                say(note)
            for warning in self._warnings(table, options if isinstance(source, Strips) else None):
                say(warning, style="yellow")
        return table

    def _check_options(self, scale: float | None, bands: str | None, weights: File) -> None:
        if scale is not None and not 0 < scale < math.inf:
            raise StudyError(f"--scale is a factor above 0, such as 100, not {scale}.")
        if self._trained.inputs.backbone and (scale or bands):
            raise StudyError(
                "--scale and --bands are for spectra, and this model is for photographs."
            )
        if weights and not self._trained.inputs.backbone:
            raise StudyError("--weights is for photographs, and this model is not.")

    def _map(
        self, strips: Strips, scale: float | None, files: outputs.MapFiles | None
    ) -> tuple[pd.DataFrame, list[str]]:
        table, notes = predict_pixels(self._trained, strips, scale)
        if files is not None:
            from leafboard.predict.map_picture import draw_map

            class_map = ClassMap.of(table, strips)
            class_map.write_envi(files.header, files.data, strips.placement)
            draw_map(class_map, f"{strips.source} by {self.about['model']}", files.picture)
            notes.append(f"The class map is in {files.picture} and {files.header}")
        return table, notes

    def _warnings(self, table: pd.DataFrame, how: PredictOptions | None) -> list[str]:
        notes = table["note"].value_counts()
        found = [f"{counted(n, 'sample')}: {note}." for note, n in notes.items() if n]
        far, classified = int(table["far"].sum()), int(table["far"].count())
        if far:
            found.append(
                f"Far from the training data: {far:,} of {counted(classified, 'sample')}. "
                "Do not rely on their classes."
            )
        if how is not None and (self.about["patch"] or 1) != (how.get("patch") or 1):
            found.append(f"The model was trained with --patch {self.about['patch'] or 1}.")
        uncalibrated = how is not None and self.about["calibrated"] and not how.get("white")
        if uncalibrated and 2 * far > classified:
            found.append("The model was trained on a calibrated cube. Is --white missing?")
        return found


def load_model(path: str | PathLike[str], trust: str | type | Sequence[str | type] = ()) -> Model:
    """Open a file from `leafboard fit` or `Model.save`. No code in the file is run.

    Args:
        path: The file.
        trust: The plug-ins that it may use: classes, "module:Class" or "file.py:Class".

    Raises:
        ValueError: It is damaged, from a newer leafboard, or needs a plug-in that is not trusted.
    """
    trusted = [trust] if isinstance(trust, str | type) else trust
    return Model(archive.read(Path(path).expanduser(), trusted))
