"""The protocols: which rows each trial trains on and is tested on."""

import numpy as np

from leafboard.core.errors import StudyError
from leafboard.core.options import Protocol
from leafboard.core.study import Study
from leafboard.core.trial import Fold
from leafboard_classifiers import group_table, stratified_group_split
from leafboard_datasets import Dataset, Floats, Ints, Labels, Mask, listed, naturally_sorted, quoted

DEFAULT_FOLDS = 5
HOLDOUT_SHARES = np.array([0.7, 0.3])
_ATTEMPTS = 200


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
    if protocol != "fixed-test" or dataset.split is None:
        _refuse_small_classes(dataset, group_table(y, units)[0])
    folds, rows = [], np.arange(len(y))
    if protocol == "fixed-test":
        test = _fixed_test(dataset, y, units, np.random.default_rng([study.seed, 1]))
        rows = np.delete(rows, test)
    for repeat in range(1, study.repeats + 1):
        rng = np.random.default_rng([study.seed, repeat])
        if protocol == "holdout":
            parts = _draw(dataset, y, units, HOLDOUT_SHARES, [1], rng)
        else:
            parts = _k_parts(dataset, y[rows], units[rows], study.folds, rng)
        for number, part in enumerate(parts, start=1):
            held = (test, rows[part], True) if protocol == "fixed-test" else (rows[part],)
            folds.append(Fold(repeat, number, *held))
    return folds


def _fixed_test(dataset: Dataset, y: Ints, units: Ints, rng: np.random.Generator) -> Ints:
    """The given test rows, else those of the first hold-out."""
    if dataset.split is None:
        return np.flatnonzero(_draw(dataset, y, units, HOLDOUT_SHARES, [1], rng)[0])
    if "test" not in dataset.split:
        raise StudyError(
            f"{dataset.name}'s split has no test rows for --protocol fixed-test. "
            "With --split none, 30% are drawn."
        )
    return _given(dataset, dataset.split, y, 1)[0].test


def _k_parts(
    dataset: Dataset, y: Ints, units: Ints, folds: int | None, rng: np.random.Generator
) -> list[Mask]:
    count = len(np.unique(units))
    if folds is not None and folds > count:
        unit = "rows" if dataset.groups is None else "groups"
        raise StudyError(f"--folds {folds} is more than {dataset.name}'s {count} {unit}.")
    k = folds or min(DEFAULT_FOLDS, count)
    return _draw(dataset, y, units, np.ones(k), list(range(k)), rng)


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
        part = stratified_group_split(y, units, shares, rng)
        tests = [part == index for index in tested]
        untrained = [name for test in tests for name in _missing(dataset, y[~test])]
        if not untrained and all(test.any() for test in tests):
            return tests
    raise StudyError(
        f"{dataset.name} cannot be split so that every class is always in training. "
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
        choose = f", or choose the others with --classes{keep}" if len(enough) > 1 else ""
        found = dataset.groups is not None and dataset.grouping.title and not dataset.grouping.named
        which = f" The group is {dataset.grouping.title}; --group names another." if found else ""
        raise StudyError(
            f"{dataset.name} has only one {unit} of {_quoted(small)}, and a class needs two: one "
            f"to train on and one to test.\nAdd data{choose}.{which}"
        )


def _missing(dataset: Dataset, y: Ints) -> list[str]:
    counts = np.bincount(y, minlength=len(dataset.classes))
    return [name for name, count in zip(dataset.classes, counts, strict=True) if not count]


def _quoted(names: list[str]) -> str:
    return listed([quoted(name) for name in names], most=20)
