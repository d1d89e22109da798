"""`leafboard.fit`: check everything, then train one candidate on all the data."""

import os
import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from leafboard.api import Column, File, _either
from leafboard.errors import StudyError
from leafboard.execute.task import describe
from leafboard.plan.candidates import Candidate, candidates
from leafboard.plan.folds import Fold
from leafboard.plan.refusals import refuse_unfit
from leafboard.plan.trials import SplitDataset, assemble_plan, split_dataset
from leafboard.report.terminal import counted, listed, say
from leafboard.saved import outputs, rehearsal
from leafboard.saved.foreign import trust_flags
from leafboard.saved.model import Model
from leafboard.saved.novelty import spread_over_classes
from leafboard.saved.trained import Inputs
from leafboard.saved.training import cropped, train
from leafboard.study import Study
from leafboard_classifiers.registry import BUILT_IN
from leafboard_datasets import Dataset

_NOTHING_HELD_OUT = [Fold(1, 1, np.array([], dtype=int))]


class TrainingError(RuntimeError):
    """The classifier failed. Its own error is the cause."""


def fit(
    data: Any,
    y: ArrayLike | None = None,
    *,
    model: Any,
    groups: ArrayLike | None = None,
    label: str | None = None,
    group: str | None = None,
    split: Column = None,
    bands: str | None = None,
    classes: Sequence[Any] | None = None,
    sheet: str | None = None,
    mask: File = None,
    white: File = None,
    dark: File = None,
    patch: int | None = None,
    vegetation: float | None = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    preprocess: Any = None,
    augment: int | None = None,
    validation: float | None = None,
    seed: int | None = None,
    out: File = None,
    progress: bool = True,
) -> Model:
    """Train one classifier, with its preprocessing, on all the data.

    Args:
        model: A name, "module:Class", "file.py:Class" or a scikit-learn classifier.
        split: A split's column, which is then no feature. All its parts are trained on.
        preprocess: One chain: text such as "snv,d1", a transformer, or a list of both.
        out: Save the model to this file.

    The other arguments are those of `leafboard.compare`.

    Raises:
        ValueError: For bad input, or a model that cannot be saved, before training.
        RuntimeError: The classifier failed.

    Example:
        >>> fit("indian-pines", model="svm", classes=["Woods", "Corn-notill"], progress=False)
        svm, trained on 400 samples of indian-pines in 2 classes
    """
    given = dict(locals())
    del given["out"], given["progress"]
    given["data"], given["models"] = [data], [given.pop("model")]
    given["preprocess"] = None if preprocess is None else [preprocess]
    given["label"] = _either(y=given.pop("y"), label=label)
    given["group"] = _either(groups=given.pop("groups"), group=group)
    return fit_study(Study.of(**given), out, progress)


def fit_study(study: Study, out: str | os.PathLike[str] | None, progress: bool) -> Model:
    """The model of a study that has one dataset and one candidate."""
    tell = say if progress else lambda *_: None
    candidate = _only_candidate(study)
    name = candidate.entry.name
    if out is not None:
        outputs.claim_model(Path(out).expanduser())
    rehearsal.check_settings(name, pickle.loads(candidate.pickled))
    data, inputs = _data(study, candidate)
    for note in data.dataset.notes:
        tell(f"{data.dataset.name}: {note}")
    train_on = partial(
        train, candidate, data.samples, inputs, _about(study, candidate, data.dataset)
    )
    # The test suite saves every built-in classifier, so those need no trying.
    proven = candidate.source in [entry.name for entry in BUILT_IN]
    if not proven:
        few = rehearsal.ROWS_PER_CLASS * len(data.samples.classes)
        rows = spread_over_classes(data.samples.y, few, np.random.default_rng(0))
        rehearsal.rehearse(name, lambda: train_on(rows))
    tell(f"Training {name} on {counted(len(data.samples.y), 'sample')}.")
    try:
        trained = train_on(slice(None))
        notes = trained.estimator.diagnostics()["notes"]
    except Exception as error:
        raise TrainingError(f"{name} failed: {describe(error)}") from error
    if not proven:
        rehearsal.check_round_trip(name, trained)
    for note in notes:
        tell(f"{name}: {note}")
    model = Model(trained)
    if out is not None:
        plug_ins = model.save(out)
        tell(f"The model is in {out}")
        if plug_ins:
            tell(f"It holds a plug-in, so predict needs {trust_flags(plug_ins)}")
    return model


def _only_candidate(study: Study) -> Candidate:
    chosen = candidates(study)
    if len(chosen) > 1:
        raise StudyError(
            f"fit trains one model, and this asks for {listed([c.name for c in chosen], 6)}. "
            "Compare them with `leafboard run`, then name one."
        )
    return chosen[0]


def _data(study: Study, candidate: Candidate) -> tuple[SplitDataset, Inputs]:
    # A row counts even where its cell of an unused split is empty.
    [source] = study.data
    unused = study.split is None and not isinstance(source, Dataset)
    whole = (study.model_copy(update={"split": "none"}) if unused else study).load(source)
    if len(whole.classes) < 2:
        raise StudyError(f"{whole.name} has only one class. Check --label and --classes.")
    if twice := [name for name, count in Counter(whole.features).items() if count > 1]:
        raise StudyError(
            f'{whole.name} has several columns called "{twice[0]}", which predict could not tell '
            "apart. Rename all but one."
        )
    refuse_unfit(whole, _NOTHING_HELD_OUT, [candidate], study)
    data = split_dataset(cropped(whole, candidate), study, _NOTHING_HELD_OUT)
    for reason in assemble_plan(study, [data], [candidate]).skipped.values():
        raise StudyError(f"{candidate.name} cannot be trained on {whole.name}: it {reason}.")
    source_axis = whole.axis if whole.source_axis is None else whole.source_axis
    return data, Inputs(data.dataset.axis, source_axis, whole.features)


def _about(study: Study, candidate: Candidate, dataset: Dataset) -> dict[str, Any]:
    roles = {"label": study.label, "group": study.group, "split": study.split}
    return {
        "model": candidate.entry.name,
        "settings": candidate.settings,
        "preprocess": candidate.treatment.preprocess,
        "augment": candidate.treatment.augment,
        "validation": candidate.treatment.validation,
        "seed": study.seed % 2**32,
        "dataset": dataset.name,
        "samples": len(dataset.X),
        "roles": {role: column for role, column in roles.items() if isinstance(column, str)},
        "patch": study.patch,
        "calibrated": study.white is not None,
    }
