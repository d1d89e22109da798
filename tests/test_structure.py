"""What keeps the next feature cheap: one declaration, public faces, and private names in view."""

import inspect
import subprocess
import sys
from dataclasses import fields, replace
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest

import leafboard
import leafboard_classifiers
import leafboard_datasets
from command import leafboard as command
from leafboard.core import options
from leafboard.core.study import Study
from leafboard.core.trial import Fold
from leafboard.plan.planning import make_plan
from leafboard_classifiers.stored_names import STORED_NAMES
from leafboard_datasets import declared


@pytest.mark.parametrize(
    ("kind", "function", "name"),
    [
        (options.CompareOptions, leafboard.compare, "run"),
        (options.FitOptions, leafboard.fit, "fit"),
        (options.PredictOptions, leafboard.Model.predict, "predict"),
        (options.ReadingOptions, leafboard_datasets.load, "inspect"),
    ],
)
def test_each_option_is_a_flag_and_a_keyword_with_its_help(kind, function, name):
    shown = " ".join(command(name, "--help").stdout.replace("-\n", "-").split())
    for key, option in declared(kind).items():
        assert inspect.signature(function).parameters[key].annotation == option.type
        assert f"{key}: {option.help}" in function.__doc__
        assert option.metavar is None or (option.flag or f"--{key.replace('_', '-')}") in shown
        assert option.metavar is None or option.help[:25] in shown


def test_a_mistyped_keyword_is_refused():
    with pytest.raises(TypeError, match="unexpected keyword argument 'lable'"):
        leafboard_datasets.load("indian-pines", lable="x")


def test_every_training_option_and_every_part_of_a_fold_changes_both_keys():
    trial = make_plan(Study.of(data=["indian-pines"], models=["lda"])).trials[0]
    own = trial.candidate
    trainings = (own.training | {name: "other"} for name in options.TRAINING)
    others = [replace(trial, candidate=replace(own, training=each)) for each in trainings]
    folds = (replace(trial.fold, **{field.name: np.arange(3)}) for field in fields(Fold))
    others += [trial, replace(trial, seed=1), *(replace(trial, fold=fold) for fold in folds)]
    assert len({t.key for t in others}) == len({t.cache_key for t in others}) == len(others)


@pytest.mark.parametrize("package", [leafboard, leafboard_classifiers, leafboard_datasets])
def test_a_package_shows_its_names_and_its_errors_share_a_base(package):
    assert set(package.__all__) <= set(dir(package))
    for value in (getattr(package, name) for name in package.__all__):
        assert not inspect.ismodule(value)
        if isinstance(value, type) and issubclass(value, Exception):
            assert issubclass(value, leafboard.LeafboardError)


def test_every_estimator_and_step_imports_from_the_top():
    for name, target in STORED_NAMES.items():
        module = target.partition(":")[0]
        if hasattr(kind := getattr(import_module(module), name), "fit"):
            assert getattr(leafboard_classifiers, name) is kind
            assert ".preprocessing." not in module or getattr(
                import_module("leafboard_classifiers.preprocessing"), name
            )


def test_help_imports_nothing_slow():
    script = "import sys, leafboard.cli; print({'numpy', 'pydantic'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_scikit_learns_private_constraints_are_imported_once_and_still_work():
    files = Path(leafboard_classifiers.__file__).parent.rglob("*.py")
    assert [f.name for f in files if "_param_validation" in f.read_text()] == ["constraints.py"]
    with pytest.raises(ValueError, match=r"'C' parameter .* range \(0"):
        leafboard_classifiers.create("svm", C=-1)


def test_keras_still_lists_its_empty_variables_where_we_clear_them():
    from leafboard_classifiers.networks.backend import keras
    from leafboard_classifiers.networks.program import without_values

    read = keras.src.backend.common.global_state.get_global_attribute
    with without_values():
        keras.layers.Dense(2).build((1, 3))
        assert len(read("uninitialized_variables")) == 2
    assert read("uninitialized_variables") == []


def test_mealpy_still_takes_the_number_of_objectives_on_trust():
    from mealpy import FloatVar, Problem

    def objective(position):
        raise AssertionError("mealpy spent an evaluation on counting the objectives")

    bounds = FloatVar(lb=[0.0], ub=[1.0])
    assert Problem(bounds, obj_func=objective, obj_weights=np.ones(1), _n_objs=1).n_objs == 1


def test_any_iterable_is_a_list_and_an_empty_path_is_no_file(leaves):
    assert Study.of(data="x", classes={0: "a", 1: "b"}.values()).classes == ["a", "b"]
    with pytest.raises(leafboard.StudyError, match="classes is empty"):
        Study.of(data="x", classes="")
    assert command("inspect", leaves, "--mask", "").exit_code == 2
