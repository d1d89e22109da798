"""`leafboard.fit`: check everything, then train one candidate on all the data."""

import pickle
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike

from leafboard.api import with_roles
from leafboard.audit.precautions import Precautions
from leafboard.console.terminal import say
from leafboard.core.errors import StudyError, TrainingError, describe
from leafboard.core.options import FitOptions
from leafboard.core.sampling import balanced_rows
from leafboard.core.study import Options, Study
from leafboard.core.trial import Candidate, Samples, given_chain
from leafboard.execute.kinds import kind_of
from leafboard.execute.training import sound_rows
from leafboard.fitting.other_bands import on_bands_of
from leafboard.fitting.training import cropped, trained_on
from leafboard.modelfile import round_trip
from leafboard.modelfile.archive import claim
from leafboard.modelfile.foreign import trust_flags
from leafboard.modelfile.trained import Inputs, Trained
from leafboard.plan.candidates import candidates
from leafboard.plan.planning import samples_of
from leafboard.plan.refusals import refuse_unfit_chains, skip_reason
from leafboard.predict.model import Model
from leafboard_datasets import Dataset, File, Ints, counted, listed, white_level, with_options


@with_options
def fit(
    data: Any,
    y: ArrayLike | None = None,
    *,
    model: Any,
    groups: ArrayLike | None = None,
    out: File = None,
    progress: bool = True,
    **options: Unpack[FitOptions],
) -> Model:
    """Train one classifier, with its preprocessing, on all the data.

    Each option takes one value, and every part of a split is trained on. `preprocess` is one chain:
    text, a transformer, or a list that holds one.

    Args:
        data: As in `leafboard.compare`, and so are `y` and `groups`.
        model: A name, "module:Class", "file.py:Class" or a scikit-learn classifier.
        out: Save the model to this file.
        progress: Say what was read and done, on standard error.

    Raises:
        ValueError: For bad input, or a model that cannot be saved, before training.
        RuntimeError: The classifier failed.

    Example:
        >>> two = ["Woods", "Corn-notill"]
        >>> fit("indian-pines", model="svm", classes=two, progress=False).classes
        ['Corn-notill', 'Woods']
    """
    given = with_roles(options, y, groups) | {"data": [data], "models": [model]}
    if given.get("preprocess") is not None:
        given["preprocess"] = [_one_chain(given["preprocess"])]
    return fit_study(given, out, progress)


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


def fit_study(given: dict[str, Any], out: File, progress: bool) -> Model:
    """The model of the `FitOptions` that are given, with one dataset and one candidate."""
    bands_of = given.pop("bands_of", None)
    study = Study.of(**given)
    tell = say if progress else lambda *_: None
    if out is not None:
        claim(Path(out).expanduser())
    dataset = _dataset(study)
    if bands_of is not None:
        dataset, study = on_bands_of(bands_of, dataset, study)
    candidate = _only_candidate(study, dataset)
    round_trip.check_settings(candidate.name, pickle.loads(candidate.pickled))
    for note in dataset.notes:
        tell(f"{dataset.name}: {note}")
    samples, inputs = _prepared(study, candidate, dataset, progress)
    rows = sound_rows(samples, every := np.arange(len(samples.y)))
    if ruined := [dataset.place(row) for row in np.setdiff1d(every, rows)]:
        tell(f"Left out {counted(len(ruined), 'scan')} that may be ruined: {listed(ruined, 8)}.")
    tell(f"Training {candidate.name} on {counted(len(rows), 'sample')}.")
    about = _about(study, candidate, dataset) | {"samples": len(rows)}
    trained = _trained(candidate, samples, inputs, about, rows)
    found = trained.estimator.diagnostics()
    model = Model(trained._replace(about=_as_chosen(about, found.get("tuning", {}))))
    chosen = [f"tuning chose {name} {value}" for name, value in found.get("tuning", {}).items()]
    for note in (*chosen, *found["notes"]):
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
    refuse_unfit_chains(dataset, chosen)
    return chosen[0]


def _prepared(
    study: Study, candidate: Candidate, dataset: Dataset, progress: bool
) -> tuple[Samples, Inputs]:
    """What the candidate trains on, and what new data will have to be."""
    used, backbone, form = cropped(dataset, candidate), candidate.backbone, candidate.input
    X = kind_of(backbone).inputs(used.values, form, Options.of(progress=bool(progress)), None)
    source_axis = dataset.axis if dataset.source_axis is None else dataset.source_axis
    name, digest = (None, None) if backbone is None else (str(backbone), backbone.digest())
    inputs = Inputs(used.axis, source_axis, dataset.features, name, digest, form)
    return samples_of(Precautions(used, None, study.safeguards))._replace(X=X), inputs


def _trained(
    candidate: Candidate, samples: Samples, inputs: Inputs, about: dict[str, Any], rows: Ints
) -> Trained:
    train_on, name = partial(trained_on, candidate, samples, inputs, about), candidate.name
    # The test suite saves every built-in classifier, so those need no trying.
    if not candidate.built_in:
        few = round_trip.ROWS_PER_CLASS * len(samples.classes)
        some = rows[balanced_rows(samples.y[rows], few, np.random.default_rng(0))]
        round_trip.try_on_a_few(name, lambda: train_on(some))
    try:
        trained = train_on(rows)
    except Exception as error:
        raise TrainingError(f"{name} failed: {describe(error)}") from error
    if not candidate.built_in:
        round_trip.check_round_trip(name, trained)
    return trained


def _about(study: Study, candidate: Candidate, dataset: Dataset) -> dict[str, Any]:
    roles = {"label": study.label, "group": study.group, "split": study.split}
    return {
        "model": candidate.entry.name,
        "settings": candidate.settings,
        **{name: value for name, value in candidate.training.items() if value is not None},
        "seed": study.seed % 2**32,
        "dataset": dataset.name,
        "roles": {role: column for role, column in roles.items() if isinstance(column, str)},
        "patch": study.patch,
        "calibrated": study.white is not None,
        "axis_unit": dataset.unit,
        "white_level": None if dataset.photos is None else white_level(dataset.photos),
    }


def _as_chosen(about: dict[str, Any], chosen: dict[str, Any]) -> dict[str, Any]:
    """The same facts, with what tuning chose in place of what was left to it."""
    settings = dict(chosen)
    steps = given_chain(about["preprocess"]), settings.pop("preprocess", "none")
    chain = ",".join(step for step in steps if step not in ("", "none"))
    return about | {"preprocess": chain, "settings": about["settings"] | settings}
