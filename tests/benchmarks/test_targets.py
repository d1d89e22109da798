"""leafboard beside its peers, on the same simulated work: 1,128 x 327 in float32."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import numpy as np
import psutil
import pytest
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.neural_network import MLPClassifier

import leafboard
import simulated
from benchmarks.sweep import MODELS
from command import leafboard_process
from leafboard.execute.slot import WORKER_ENVIRONMENT
from leafboard_classifiers import create
from leafboard_classifiers.base import Rows
from leafboard_classifiers.hybrid import mlp
from leafboard_classifiers.hybrid.search import search
from leafboard_classifiers.networks.backend import keras

X, Y, _ = simulated.spectra(rows=1128, bands=327, effect=0.3)
SCALED, CODES = (
    ((X - X.mean(axis=0)) / X.std(axis=0)).astype("f4"),
    np.unique(Y, return_inverse=True)[1],
)
STRUCTURES, EPOCHS = 20, 200
# Keeps freed memory for the next step, which the peers gain from. leafboard runs without it.
KEEP_MEMORY = {"MALLOC_TOP_PAD_": str(2**29), "MALLOC_MMAP_MAX_": "0", "MALLOC_ARENA_MAX": "1"}
PEERS = [(s, layout) for s in ("jax", "torch", "tensorflow") for layout in ("pinned", "threaded")]


@pytest.mark.parametrize(("stack", "layout"), [("leafboard", "workers"), *PEERS])
def test_cnn_sweep(timed, stack, layout):
    environment = {k: v for k, v in os.environ.items() if k not in WORKER_ENVIRONMENT}
    environment |= {} if layout == "threaded" else WORKER_ENVIRONMENT
    environment |= {} if stack == "leafboard" else {**KEEP_MEMORY, "KERAS_BACKEND": stack}
    cores = sorted(os.sched_getaffinity(0))
    arguments = {
        "pinned": [[str(c)] for c in cores],
        "workers": [[]] * len(cores),
        "threaded": [[]],
    }
    command = [sys.executable, Path(__file__).with_name("sweep.py"), stack]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0, "env": environment}
    with ExitStack() as stack_of:
        processes = [
            stack_of.enter_context(subprocess.Popen(command + a, **pipes))
            for a in arguments[layout]
        ]

        def sweep():
            for process in processes:
                process.stdin.write(b"\n")
            assert all(process.stdout.readline() == b"done\n" for process in processes)

        name = stack if stack == "leafboard" else f"{stack}, {layout}"
        timed(
            "CNN sweep: seconds an epoch, whole machine",
            name,
            sweep,
            per=len(MODELS) * len(processes),
        )


def train_ours(structure):
    batches = [mlp.Batch.of(Rows(SCALED[:n], CODES[:n]), 3) for n in (1128, 113)]
    # The peers train by a first-order method too.
    return mlp.train(
        structure._replace(training="trainrp"), *batches, EPOCHS, 0.001, np.random.default_rng(0)
    )[1]


def train_sklearn(structure):
    nearest = {"purelin": "identity", "poslin": "relu", "satlins": "relu", "tansig": "tanh"}
    activation = nearest.get(structure.transfers[0], "logistic")
    settings = {
        "batch_size": 1128,
        "max_iter": EPOCHS,
        "n_iter_no_change": EPOCHS,
        "shuffle": False,
    }
    MLPClassifier(structure.neurons, activation, **settings).fit(SCALED, CODES)


def train_keras(structure):
    transfers = {
        "satlins": "hard_tanh", "radbas": lambda z: keras.ops.exp(-z * z), "softmax": "softmax",
        "purelin": None, "tansig": "tanh", "logsig": "sigmoid", "poslin": "relu",
    }  # fmt: skip
    hidden = [
        keras.layers.Dense(n, transfers[name]) for n, name in zip(*structure[:2], strict=True)
    ]
    model = keras.Sequential([*hidden, keras.layers.Dense(3, "softmax")])
    model.compile("adam", "mse")
    model.fit(SCALED, np.eye(3, dtype="f4")[CODES], 1128, EPOCHS, verbose=0, shuffle=False)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("name", ["leafboard", "scikit-learn", "Keras"])
def test_structure_search(timed, name):
    train = {"leafboard": train_ours, "scikit-learn": train_sklearn, "Keras": train_keras}[name]
    cost = cache(train_ours)

    def run(train):
        # Every contender reports our cost, so that mealpy proposes the same structures to each.
        return search(
            "ica", lambda s: (train(s), cost(s))[1], STRUCTURES, 10, np.random.default_rng(0)
        )

    expected = run(cost).costs
    rounds = 1 if name == "Keras" else 3
    found = timed(
        "ANN search: seconds a structure", name, lambda: run(train), rounds, STRUCTURES, False
    )
    assert found.costs == expected


@pytest.mark.parametrize("bands", [327, 2001])
def test_default_search(timed, bands):
    X, y, _ = simulated.spectra(rows=3871 + 971, bands=bands, effect=0.3)
    model, held = create("ann-ica", random_state=0), (X[3871:], y[3871:])

    def fit():
        model.fit(X[:3871], y[:3871], validation=held)

    timed("A default search on 3,871 rows: seconds", f"{bands} bands", fit, 1, warm=False)


def test_cost_of_a_trial(timed, figures, tmp_path):
    def bare(repeats):
        for train, test in RepeatedStratifiedKFold(n_repeats=repeats).split(X, Y):
            model = LinearDiscriminantAnalysis().fit(X[train], Y[train])
            model.predict(X[test]), model.predict_proba(X[test])

    seeds = iter(range(100))

    def ours(repeats):
        seed = next(seeds)
        options = {"jobs": 1, "out": tmp_path / str(seed), "report": False, "progress": False}
        options |= {"repeats": repeats, "seed": seed, "tune": False}
        assert leafboard.compare(X, Y, models="lda", **options).ok

    def seconds(work, repeats):
        start = time.perf_counter()
        work(repeats)
        return time.perf_counter() - start

    seen = []
    group = "Harness: seconds"
    timed(
        group,
        "(four runs)",
        lambda: seen.append([seconds(w, r) for w in (bare, ours) for r in (1, 41)]),
    )
    bare_5, bare_205, ours_5, ours_205 = np.min(seen, axis=0)
    figures[group] = {
        "a trial in a bare scikit-learn loop": (bare_205 - bare_5) / 200,
        "added to a trial": (ours_205 - ours_5 - bare_205 + bare_5) / 200,
    }


@pytest.mark.parametrize("name", ["--help", "a cached rerun of papers"])
def test_start_up(timed, tmp_path, name):
    simulated.table(rows=1128, bands=327).to_csv(tmp_path / "leaves.csv", index=False)
    study = ("run", "leaves.csv", "--models", "papers", "--no-report")
    short = ("--set", "all.epochs=1", "--set", "all.evaluations=1")
    arguments = [name] if name == "--help" else [*study, *short]
    timed(
        "Start-up: seconds",
        name,
        lambda: leafboard_process(*arguments, cwd=tmp_path, check=True),
        5,
    )


def test_memory_over_200_network_fits(timed, figures):
    resident = []

    def fit():
        rows = 300 + len(resident)
        create("cnn1", epochs=1, random_state=rows).fit(X[:rows], Y[:rows])
        resident.append(psutil.Process().memory_info().rss / 2**20)

    group = "Memory over 200 network fits: MiB"
    timed(group, "(a fit)", fit, rounds=200, warm=False)
    figures[group] = {f"after fit {n}": resident[n - 1] for n in (10, 100, 200)}
