from itertools import combinations

import numpy as np
import pytest

from leafboard_classifiers import splits
from leafboard_classifiers.splits import inner_folds, stratified_group_split, validation_rows


def random_design(seed, groups=(6, 30)):
    """Unequal groups; in odd seeds they mix classes."""
    rng = np.random.default_rng(seed)
    count, classes = rng.integers(*groups), rng.integers(2, 4)
    group = np.repeat(np.arange(count), rng.integers(5, 60, count))
    y = rng.integers(classes, size=len(group)) if seed % 2 else group % classes
    return y, group, rng


@pytest.mark.parametrize("seed", range(30))
def test_no_group_is_cut_and_no_class_leaves_training(seed):
    y, group, rng = random_design(seed)
    parts = stratified_group_split(y, group, np.ones(5), rng)
    assert set(parts) == set(range(5))
    validation = validation_rows(y, group, rng)
    held_out = [*inner_folds(y, group, rng, 3), *([] if validation is None else [validation])]
    for held in [*held_out, *(parts == part for part in range(5))]:
        assert not set(group[held]) & set(group[~held])
        assert set(y[~held]) == set(y)


def test_rows_are_dealt_evenly_within_each_class():
    y = np.repeat([0, 1, 2], [50, 23, 7])
    parts = stratified_group_split(y, None, np.ones(5), np.random.default_rng(0))
    counts = np.array([np.bincount(y[parts == part], minlength=3) for part in range(5)])
    assert np.ptp(counts, axis=0).max() <= 1
    assert set(counts.sum(axis=1)) == {16}


def test_unequal_shares_are_met():
    y = np.repeat([0, 1], [100, 50])
    parts = stratified_group_split(y, None, np.array([0.7, 0.3]), np.random.default_rng(0))
    assert np.bincount(y[parts == 1]).tolist() == [30, 15]


@pytest.mark.parametrize("seed", range(12))
def test_validation_is_the_smallest_set_by_brute_force(seed, monkeypatch):
    monkeypatch.setattr(splits, "FEWEST_VALIDATION_ROWS", 1)
    y, group, rng = random_design(seed, groups=(6, 11))
    totals, sizes = np.bincount(y), []
    for count in range(1, group.max() + 1):
        for chosen in combinations(range(group.max() + 1), count):
            held = np.bincount(y[np.isin(group, chosen)], minlength=len(totals))
            if held.sum() >= len(y) / 10 and (held > 0).all() and (held <= totals / 2).all():
                sizes.append(held.sum())
    assert validation_rows(y, group, rng).sum() == min(sizes)


def test_validation_without_groups_is_a_stratified_tenth():
    y = np.repeat([0, 1, 2], [300, 150, 50])
    assert np.bincount(y[validation_rows(y, None, np.random.default_rng(0))]).tolist() == [
        30,
        15,
        5,
    ]


def test_there_is_no_validation_when_a_class_has_one_group_or_it_would_be_tiny():
    rng = np.random.default_rng(0)
    group = np.repeat(np.arange(10), 50)
    assert validation_rows((group == 0).astype(int), group, rng) is None
    assert validation_rows(np.arange(30) % 5, None, rng) is None


def test_a_class_of_one_group_stays_in_every_inner_training_fold():
    group = np.repeat(np.arange(7), 4)
    y = np.minimum(group // 3, 2)
    folds = inner_folds(y, group, np.random.default_rng(0), 3)
    assert np.sum(folds, axis=0).tolist() == (y < 2).astype(int).tolist()
