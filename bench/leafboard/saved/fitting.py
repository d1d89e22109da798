"""`leafboard.fit`: check everything, then train one candidate on all the data."""

import pickle
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from leafboard.api import Column, File, either
from leafboard.errors import StudyError
from leafboard.execute.task import Samples, describe
from leafboard.featurise.inputs import Featuriser
from leafboard.plan.candidates import Candidate, candidates
from leafboard.plan.folds import Fold
from leafboard.plan.refusals import refuse_unfit, skip_reason
from leafboard.plan.trials import split_dataset
from leafboard.report.terminal import listed, say
from leafboard.saved import outputs, rehearsal
from leafboard.saved.foreign import trust_flags
from leafboard.saved.model import Model
from leafboard.saved.novelty import balanced_rows
from leafboard.saved.other_bands import on_bands_of
from leafboard.saved.trained import Inputs, Trained
from leafboard.saved.training import cropped, train
from leafboard.study import Options, Study
from leafboard_classifiers.arrays import Ints
from leafboard_datasets import Dataset
from leafboard_datasets.names import counted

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
    safeguards: bool | None = None,
    bands_of: Any = None,
    settings: Mapping[str, Mapping[str, Any]] | None = None,
    preprocess: Any = None,
    augment: int | None = None,
    validation: float | None = None,
    backbone: str | None = None,
    weights: File = None,
    seed: int | None = None,
    out: File = None,
    progress: bool = True,
) -> Model:
    """Train one classifier, with its preprocessing, on all the data.

    Args:
        model: A name, "module:Class", "file.py:Class" or a scikit-learn classifier.
        split: A split's column, which is then no feature. All its parts are trained on.
        bands_of: The data that the model is for, if that has other bands. It is trained on those.
        preprocess: One chain: text such as "snv,d1", a transformer, or a list that holds one.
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
    del given["out"], given["progress"], given["bands_of"]
    given["data"], given["models"] = [data], [given.pop("model")]
    given["preprocess"] = None if preprocess is None else [_one_chain(preprocess)]
    given["label"] = either(y=given.pop("y"), label=label)
    given["group"] = either(groups=given.pop("groups"), group=group)
    return fit_study(Study.of(**given), out, progress, bands_of)


def _one_chain(preprocess: Any) -> Any:
    """A list that `compare` reads as several chains may not pass for one here."""
    if not isinstance(preprocess, list | tuple):
        return preprocess
    if len(preprocess) == 1:
        return preprocess[0]
    texts = [part for part in preprocess if isinstance(part, str)]
    if texts and (len(texts) == len(preprocess) or {"none", ""} & {*texts}):
        raise StudyError(
            f"preprocess={list(preprocess)!r} is several chains in compare, and fit takes one. "
            f'Name that one; or, for one step after the other, write "{",".join(texts)}".'
        )
    return preprocess


def fit_study(study: Study, out: File, progress: bool, bands_of: Any = None) -> Model:
    """The model of a study that has one dataset and one candidate."""
    tell = say if progress else lambda *_: None
    if out is not None:
        outputs.claim_model(Path(out).expanduser())
    dataset = _dataset(study)
    if bands_of is not None:
        dataset, study = on_bands_of(bands_of, dataset, study)
    candidate = _only_candidate(study, dataset)
    rehearsal.check_settings(candidate.name, pickle.loads(candidate.pickled))
    for note in dataset.notes:
        tell(f"{dataset.name}: {note}")
    samples, inputs = _prepared(study, candidate, dataset, progress)
    rows = samples.sound(every := np.arange(len(samples.y)))
    if ruined := [dataset.place(row) for row in np.setdiff1d(every, rows)]:
        tell(f"Left out {counted(len(ruined), 'scan')} that may be ruined: {listed(ruined, 8)}.")
    tell(f"Training {candidate.name} on {counted(len(rows), 'sample')}.")
    about = _about(study, candidate, dataset) | {"samples": len(rows)}
    trained = _trained(candidate, samples, inputs, about, rows)
    model = Model(trained)
    for note in trained.estimator.diagnostics()["notes"]:
        tell(f"{candidate.name}: {note}")
    if out is not None:
        plug_ins = model.save(out)
        tell(f"The model is in {out}")
        if plug_ins:
            tell(f"It holds a plug-in, so predict needs {trust_flags(plug_ins)}")
    return model


def _dataset(study: Study) -> Dataset:
    [source] = study.data
    # A row counts even where its cell of an unused split is empty.
    unused = study.split is None and not isinstance(source, Dataset)
    dataset = (study.model_copy(update={"split": "none"}) if unused else study).load(source)
    if len(dataset.classes) < 2:
        raise StudyError(f"{dataset.name} has only one class. Check --label and --classes.")
    if twice := [name for name, count in Counter(dataset.features).items() if count > 1]:
        raise StudyError(
            f'{dataset.name} has several columns called "{twice[0]}", which predict could not '
            "tell apart. Rename all but one."
        )
    return dataset


def _only_candidate(study: Study, dataset: Dataset) -> Candidate:
    chosen = candidates(study, dataset.photos is not None)
    if len(chosen) > 1:
        raise StudyError(
            f"fit trains one model, and this asks for {listed([c.name for c in chosen], 6)}. "
            "Compare them with `leafboard run`, then name one."
        )
    if reason := skip_reason(chosen[0], dataset):
        raise StudyError(f"{chosen[0].name} cannot be trained on {dataset.name}: it {reason}.")
    refuse_unfit(dataset, _NOTHING_HELD_OUT, chosen, study)
    return chosen[0]


def _prepared(
    study: Study, candidate: Candidate, dataset: Dataset, progress: bool
) -> tuple[Samples, Inputs]:
    """What the candidate trains on, and what new data will have to be."""
    samples = split_dataset(used := cropped(dataset, candidate), study, _NOTHING_HELD_OUT).samples
    if dataset.photos is None or (backbone := candidate.backbone) is None:
        source_axis = dataset.axis if dataset.source_axis is None else dataset.source_axis
        return samples, Inputs(used.axis, source_axis, dataset.features)
    X = Featuriser(Options.of(progress=progress)).inputs(dataset.photos, backbone, candidate.input)
    inputs = Inputs(None, None, (), str(backbone), backbone.digest(), candidate.input)
    return samples._replace(X=X), inputs


def _trained(
    candidate: Candidate, samples: Samples, inputs: Inputs, about: dict[str, Any], rows: Ints
) -> Trained:
    train_on, name = partial(train, candidate, samples, inputs, about), candidate.name
    # The test suite saves every built-in classifier, so those need no trying.
    if not candidate.built_in:
        few = rehearsal.ROWS_PER_CLASS * len(samples.classes)
        some = rows[balanced_rows(samples.y[rows], few, np.random.default_rng(0))]
        rehearsal.rehearse(name, lambda: train_on(some))
    try:
        trained = train_on(rows)
    except Exception as error:
        raise TrainingError(f"{name} failed: {describe(error)}") from error
    if not candidate.built_in:
        rehearsal.check_round_trip(name, trained)
    return trained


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
        "roles": {role: column for role, column in roles.items() if isinstance(column, str)},
        "patch": study.patch,
        "calibrated": study.white is not None,
    }
