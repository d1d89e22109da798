"""The plan: every trial of a study, each a unit of parallel work."""

import hashlib
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from leafboard.audit.dataset import audited
from leafboard.audit.precautions import Precautions
from leafboard.core.errors import StudyError
from leafboard.core.options import Protocol
from leafboard.core.study import Study
from leafboard.core.trial import Candidate, Fold, Samples, Trial
from leafboard.plan.candidates import candidates
from leafboard.plan.folds import choose_protocol, make_folds
from leafboard.plan.refusals import refuse_unfit, skip_reason
from leafboard_datasets import Dataset, Labels


@dataclass(frozen=True, eq=False)
class SplitDataset:
    """A dataset with its folds, and the arrays that cross to the workers."""

    dataset: Dataset
    samples: Samples
    care: Precautions
    protocol: Protocol
    folds: list[Fold]

    @cached_property
    def facts(self) -> dict[str, Any]:
        """Its summary and its audit."""
        return audited(self.care)


@dataclass(frozen=True, eq=False)
class Plan:
    """A study, resolved. `skipped` gives the reason for each (dataset, candidate) left out."""

    study: Study
    datasets: list[SplitDataset]
    candidates: list[Candidate]
    trials: list[Trial]
    skipped: dict[tuple[str, str], str]


def make_plan(study: Study) -> Plan:
    """Load, check and split everything, without training anything."""
    loaded = load_datasets(study)
    photographs = [dataset.name for dataset in loaded if dataset.photos is not None]
    if 0 < len(photographs) < len(loaded):
        raise StudyError(f"{photographs[0]} holds photographs. Run those in a study of their own.")
    chosen = candidates(study, bool(photographs))
    datasets = [split_dataset(dataset, study) for dataset in loaded]
    for data in datasets:
        refuse_unfit(data.dataset, data.folds, chosen, study)
    plan = assemble_plan(study, datasets, chosen)
    if not plan.trials:
        (name, model), reason = next(iter(plan.skipped.items()))
        raise StudyError(f"No model can run on {name}: {model} {reason}.")
    return plan


def assemble_plan(study: Study, datasets: list[SplitDataset], chosen: list[Candidate]) -> Plan:
    """A trial for each fold of each candidate on each dataset that it can take."""
    trials, skipped = [], {}
    for data in datasets:
        for candidate in chosen:
            if reason := skip_reason(candidate, data.dataset):
                skipped[data.dataset.name, candidate.name] = reason
            else:
                trials += [
                    Trial(data.dataset, data.samples, candidate, f, trial_seed(study.seed, f))
                    for f in data.folds
                ]
    return Plan(study, datasets, chosen, trials, skipped)


def trial_seed(seed: int, fold: Fold) -> int:
    """A seed from the study's seed, the repeat and the fold, and from nothing else."""
    entropy = [seed, fold.repeat, fold.number % 2**32]
    return int(np.random.SeedSequence(entropy).generate_state(1)[0] >> 1)


def load_datasets(study: Study) -> list[Dataset]:
    """The study's datasets, with distinct names."""
    datasets, taken = [], Counter[str]()
    for source in study.data:
        dataset = study.load(source)
        taken[dataset.name] += 1
        if taken[dataset.name] > 1:
            dataset = replace(dataset, name=f"{dataset.name} #{taken[dataset.name]}")
        datasets.append(dataset)
    return datasets


def split_dataset(dataset: Dataset, study: Study, folds: list[Fold] | None = None) -> SplitDataset:
    """The dataset on the study's folds, or on those given."""
    protocol = choose_protocol(dataset, study)
    # A given split that is not in use cannot leak.
    split = dataset.split if protocol in ("given", "fixed-test") else None
    if split is not None and protocol == "fixed-test":
        split = np.where(split == "test", "test", "train")
    care = Precautions(dataset, split, study.safeguards, study.folds or 2)
    samples = samples_of(care)
    folds = folds or make_folds(replace(dataset, groups=care.groups), samples.y, care.units, study)
    return SplitDataset(dataset, samples, care, protocol, folds)


def samples_of(care: Precautions) -> Samples:
    """The arrays of the dataset for which these precautions are taken."""
    dataset, units = care.dataset, care.units
    assert dataset.labels is not None
    code = {name: index for index, name in enumerate(dataset.classes)}
    y = np.array([code[label] for label in dataset.labels.tolist()])
    # Classifiers get the units as their groups, so inner splits keep copies together too.
    if care.groups is not None:
        groups: Labels | None = care.groups[units]
    else:
        groups = None if len(set(units)) == len(units) else units
    digest = hashlib.sha256(units.astype("<i8").tobytes() + bytes([care.screens])).hexdigest()
    identity, classes = f"{dataset.fingerprint} {digest[:16]}", _as_labels(list(code))
    return Samples(identity, dataset.X, y, classes, groups, dataset.axis, care.screens)


def _as_labels(classes: list[str]) -> Labels:
    """The classes as a classifier's author expects them: whole numbers and booleans as such."""
    if classes == ["False", "True"]:
        return np.array([False, True])
    try:
        numbers = np.array([int(name) for name in classes], dtype=np.int64)
    except ValueError, OverflowError:
        return np.array(classes)
    return numbers if numbers.astype(str).tolist() == classes else np.array(classes)
