"""What every registry entry must do. A new classifier is tested by existing."""

import copy
import io
import json
import pickle
import subprocess
import sys
from zipfile import ZipFile

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from leafboard.modelfile.codec import Decoder, Encoder
from leafboard_classifiers import PRESETS, create
from leafboard_classifiers.candidate import CandidateModel
from leafboard_classifiers.registry import BUILT_IN
from simulated import CLASSES, spectra

X, Y, GROUPS = spectra()
X_NEW, Y_NEW, _ = spectra(rows=120, seed=1)


def fitted(entry, X=X, y=Y, seed=0):
    return CandidateModel(create(entry, **entry.test_settings), seed).fit(X, y, GROUPS)


@pytest.fixture(scope="module", params=BUILT_IN, ids=lambda entry: entry.name)
def entry(request):
    return request.param


@pytest.fixture(scope="module")
def model(entry, optimised):
    return fitted(entry)


@pytest.fixture
def cheap(entry):
    """The entry, unless it is a giant: those differ from the other CNNs only in their layers."""
    if entry.cost > 100:
        pytest.skip("too large to fit again")
    return entry


def test_learns_and_scores_each_class_in_its_own_column(model):
    assert model.score(X_NEW, Y_NEW) > 0.7
    scores, probabilities = model.class_scores(X_NEW)
    for label, column in zip(model.classes_, scores.T, strict=True):
        assert roc_auc_score(label == Y_NEW, column) > 0.8
    if probabilities:
        np.testing.assert_allclose(scores.sum(axis=1), 1)


def test_units_do_not_matter(cheap, model):
    in_percent = fitted(cheap, 100 * X)
    np.testing.assert_array_equal(in_percent.predict(100 * X_NEW), model.predict(X_NEW))


def test_one_seed_gives_one_model(cheap, model):
    again = fitted(cheap)
    np.testing.assert_array_equal(again.class_scores(X_NEW)[0], model.class_scores(X_NEW)[0])


def test_shuffled_labels_give_chance(cheap):
    # Each true class gets every label equally often, so that no luck can link the two.
    rng, shuffled = np.random.default_rng(0), Y.copy()
    for label in CLASSES:
        shuffled[label == Y] = CLASSES[rng.permutation(np.sum(label == Y)) % len(CLASSES)]
    assert fitted(cheap, y=shuffled).score(X_NEW, Y_NEW) < 0.55


def test_a_row_is_scored_without_regard_to_its_neighbours(model):
    alone, together = model.class_scores(X_NEW[7:8])[0], model.class_scores(X_NEW)[0][7:8]
    np.testing.assert_allclose(alone, together, atol=1e-5)


def test_fitted_state_is_numpy(model):
    pickled = pickle.dumps(model)
    assert b"jax._src" not in pickled
    assert b"keras.src" not in pickled
    np.testing.assert_array_equal(pickle.loads(pickled).predict(X_NEW), model.predict(X_NEW))


def test_saved_as_json_and_arrays_or_through_skops_without_any_trust(model):
    with ZipFile(io.BytesIO(), "w") as archive:
        stored = json.dumps(Encoder(archive)(model.classifier_), allow_nan=False)
        loaded = copy.copy(model)
        loaded.classifier_ = Decoder(archive, trusted=())(json.loads(stored))
    np.testing.assert_array_equal(loaded.predict(X_NEW), model.predict(X_NEW))
    np.testing.assert_array_equal(loaded.class_scores(X_NEW)[0], model.class_scores(X_NEW)[0])


def test_diagnostics_are_json_with_a_parameter_count(model):
    assert json.loads(json.dumps(model.diagnostics()))["parameters"] > 0


def test_presets_name_registered_models():
    names = {entry.name for entry in BUILT_IN}
    assert all(set(members) <= names for members in PRESETS.values())
    assert len(PRESETS["papers"]) == 11


def test_constructing_loads_no_framework():
    script = (
        "import sys, leafboard_classifiers as c; [c.create(name) for name in c.entries()];"
        "print(sorted({'jax', 'keras', 'mealpy'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
