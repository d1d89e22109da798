import numpy as np
import pytest

from leafboard import StudyError
from leafboard.core.study import Study
from leafboard.plan.planning import make_plan
from simulated import spectra


def folds_of(y, **study):
    X = np.random.default_rng(0).random((len(y), 3))
    return make_plan(Study.of(data=[X], label=y, models=["lda"], **study)).datasets[0].folds


@pytest.mark.parametrize("protocol", ["kfold", "holdout"])
@pytest.mark.parametrize("seed", range(15))
def test_no_group_is_cut_and_training_holds_every_class(protocol, seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(6, 20)
    groups = np.repeat(np.arange(count), rng.integers(1, 40, count))
    y = rng.integers(3, size=len(groups)) if seed % 2 else groups % 3
    folds = folds_of(y, group=groups, protocol=protocol, repeats=2, seed=seed)
    for fold in folds:
        assert len(fold.test)
        assert not set(groups[fold.test]) & set(np.delete(groups, fold.test))
        assert set(np.delete(y, fold.test)) == {0, 1, 2}
    if protocol == "kfold":
        assert set(np.bincount(np.concatenate([fold.test for fold in folds]))) == {2}


def test_repeats_and_seeds_draw_new_folds():
    _, y, groups = spectra()
    draws = [folds_of(y, group=groups, repeats=2, seed=seed) for seed in (0, 1)]
    assert len({tuple(fold.test) for folds in draws for fold in folds}) == 20


def test_holdout_tests_three_tenths_of_each_class():
    y = np.repeat([0, 1], [100, 40])
    (fold,) = folds_of(y, protocol="holdout")
    assert np.bincount(y[fold.test]).tolist() == [30, 12]


def test_fewer_groups_give_fewer_folds():
    groups = np.repeat(np.arange(4), 5)
    assert len(folds_of(groups % 2, group=groups)) == 4


def test_a_given_split_is_the_default_and_folds_override_it():
    y, split = np.arange(12) % 2, np.repeat(["train", "validation", "test"], 4)
    (fold,) = folds_of(y, split=split)
    assert (fold.test.tolist(), fold.validation.tolist()) == ([8, 9, 10, 11], [4, 5, 6, 7])
    assert [f.number for f in folds_of(y, split=np.repeat([10, 2, 0], 4))] == [0, 2, 10]
    assert len(folds_of(y, split=split, folds=3)) == 3


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"group": list("aabbcccc")}, 'only one group of "1".*\nAdd data'),
        ({"split": ["train"] * 4 + ["test"] * 4}, 'no training rows of "1"'),
        ({"split": ["train"] * 8}, 'holds only "train"'),
        ({"protocol": "given"}, "no split column"),
        ({"folds": 9}, "more than .* 8 rows"),
        ({"folds": 3, "protocol": "holdout"}, "goes with --protocol kfold"),
    ],
)
def test_impossible_protocols_are_refused(study, message):
    with pytest.raises(StudyError, match=message):
        folds_of(np.repeat([0, 1], 4), **study)
