"""The protocols: which rows each trial trains on and is tested on."""

from dataclasses import dataclass

import numpy as np

from leafboard.errors import StudyError
from leafboard.study import Protocol, Study
from leafboard_classifiers.arrays import Floats, Ints, Labels, Mask
from leafboard_classifiers.splits import deal, group_table
from leafboard_datasets import Dataset, naturally_sorted

DEFAULT_FOLDS = 5
HOLDOUT_SHARES = np.array([0.7, 0.3])
_ATTEMPTS = 200


@dataclass(frozen=True)
class Fold:
    """Rows to test, and rows that a given split meant for validation. The rest train."""

    repeat: int
    number: int
    test: Ints
    validation: Ints | None = None


def choose_protocol(dataset: Dataset, study: Study) -> Protocol:
    """The protocol asked for, else the given split, else k-fold."""
    if study.protocol == "given" and dataset.split is None:
        raise StudyError(
            f"{dataset.name} has no split column for --protocol given. Name one with --split."
        )
    has_own = dataset.split is not None and study.folds is None
    return study.protocol or ("given" if has_own else "kfold")


def make_folds(dataset: Dataset, y: Ints, units: Ints, study: Study) -> list[Fold]:
    """Every fold of every repeat, for class codes `y`. None cuts a unit or takes a whole class."""
    if len(dataset.classes) < 2:
        raise StudyError(
            f"{dataset.name} has only one class, {_quoted(list(dataset.classes))}, and a "
            "comparison needs two. Check --label and --classes."
        )
    protocol = choose_protocol(dataset, study)
    if dataset.split is not None and protocol == "given":
        return _given(dataset, dataset.split, y, study.repeats)
    table = group_table(y, units)[0]
    _refuse_small_classes(dataset, table)
    if study.folds is not None and study.folds > len(table):
        unit = "rows" if dataset.groups is None else "groups"
        raise StudyError(
            f"--folds {study.folds} is more than {dataset.name}'s {len(table)} {unit}."
        )
    k = study.folds or min(DEFAULT_FOLDS, len(table))
    shares, tested = (HOLDOUT_SHARES, [1]) if protocol == "holdout" else (np.ones(k), range(k))
    folds = []
    for repeat in range(1, study.repeats + 1):
        rng = np.random.default_rng([study.seed, repeat])
        tests = _draw(dataset, y, units, shares, list(tested), rng)
        folds += [Fold(repeat, n, np.flatnonzero(test)) for n, test in enumerate(tests, start=1)]
    return folds


def _draw(
    dataset: Dataset,
    y: Ints,
    units: Ints,
    shares: Floats,
    tested: list[int],
    rng: np.random.Generator,
) -> list[Mask]:
    # Only groups that mix classes can need a second attempt.
    for _ in range(_ATTEMPTS):
        part = deal(y, units, shares, rng)
        tests = [part == index for index in tested]
        untrained = [name for test in tests for name in _missing(dataset, y[~test])]
        if not untrained and all(test.any() for test in tests):
            return tests
    raise StudyError(
        f"{dataset.name}'s groups cannot be split so that every class is always in training. "
        "Try more --folds, or leave the rarest classes out with --classes."
    )


def _given(dataset: Dataset, split: Labels, y: Ints, repeats: int) -> list[Fold]:
    parts = naturally_sorted(set(split.tolist()))
    numbered = not {"train", "validation", "test"} & set(parts)
    if len(parts) < 2 or not (numbered or {"train", "test"} <= set(parts)):
        raise StudyError(
            f"{dataset.name}'s split holds only {_quoted(parts)}; it needs train and test, or two "
            "fold numbers. Use --protocol kfold to ignore it."
        )
    held = split == "validation"
    validation = np.flatnonzero(held) if held.any() else None
    tests = {
        int(part) if numbered else 1: split == part for part in (parts if numbered else ["test"])
    }
    for number, test in tests.items():
        if missing := _missing(dataset, y[~test & ~held]):
            where = f"when fold {number} is tested" if numbered else "in its split"
            raise StudyError(
                f"{dataset.name} has no training rows of {_quoted(missing)} {where}. "
                "Choose classes with --classes, or use --protocol kfold."
            )
    return [
        Fold(repeat, number, np.flatnonzero(test), validation)
        for repeat in range(1, repeats + 1)
        for number, test in tests.items()
    ]


def _refuse_small_classes(dataset: Dataset, table: Ints) -> None:
    units = dict(zip(dataset.classes, (table > 0).sum(axis=0), strict=True))
    if small := [name for name, count in units.items() if count < 2]:
        unit = "row" if dataset.groups is None else "group"
        if len(table) < len(dataset.X if dataset.groups is None else set(dataset.groups)):
            unit += " (counting those with identical samples as one)"
        enough = [name for name in units if name not in small]
        keep = f' "{",".join(enough)}"' if 2 <= len(enough) <= 20 else ""
        raise StudyError(
            f"{dataset.name} has only one {unit} of {_quoted(small)}, and a class needs two: one "
            f"to train on and one to test.\nAdd data, or choose the others with --classes{keep}."
        )


def _missing(dataset: Dataset, y: Ints) -> list[str]:
    counts = np.bincount(y, minlength=len(dataset.classes))
    return [name for name, count in zip(dataset.classes, counts, strict=True) if not count]


def _quoted(names: list[str], most: int = 20) -> str:
    shown = ", ".join(f'"{name}"' for name in names[:most])
    return shown if len(names) <= most else f"{shown} and {len(names) - most} more"
