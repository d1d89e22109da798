"""Runs with real plans and simulated records, for figures of any shape without training."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.dummy import DummyClassifier

from leafboard.core.record import Record
from leafboard.core.study import Study
from leafboard.plan.manifest import planned_run
from leafboard.plan.planning import make_plan
from leafboard.store.folder import RunFolder
from leafboard_classifiers import Entry
from leafboard_datasets import load

HOSTILE = [
    "$x$ and $\\frac$",
    "<script>alert(1)</script>",
    "50% & _a_ #1 {b}~^",
    "=cmd|' /C calc'!A0",
    '_"><img src=x onerror=alert(1)>',
]
FOREIGN = ["健康な葉", "Мучнистая гниль", "ورقة سليمة", "잎마름병"]
FAMILIES = ["classic", "hybrid-ann", "cnn", "attention", "graph", "ensemble", "plug-in"]


def dataset(classes, name="leaves", each=12, bands=40, seed=0):
    rng, y = np.random.default_rng(seed), np.arange(len(classes) * each) % len(classes)
    position = np.linspace(0, 1, bands)
    bumps = np.exp(-(((position - (y[:, None] + 0.5) / len(classes)) / 0.1) ** 2))
    X = 0.2 + 0.3 * position + 0.1 * bumps + 0.01 * rng.normal(size=bumps.shape)
    table = pd.DataFrame(X, columns=400 + 10 * np.arange(bands))
    return replace(load(table.assign(label=np.array(classes)[y])), name=name)


def models(names):
    return [Entry(n, DummyClassifier, FAMILIES[i % len(FAMILIES)]) for i, n in enumerate(names)]


def stored(folder, fates=(), **study):
    """Store a run in which earlier candidates tend to be better.

    `fates` gives candidates another status, or "labels" for no scores, or "unfinished".
    """
    plan, fates = make_plan(Study.of(**study)), dict(fates)
    run, folder = planned_run(plan), RunFolder(folder)
    with folder.storing(run):
        pass
    rng, names = np.random.default_rng(0), [candidate.name for candidate in plan.candidates]
    for trial in plan.trials:
        fate = fates.get(trial.candidate.name, "ok")
        skill = 3.5 - 2.5 * names.index(trial.candidate.name) / len(names)
        if fate in ("ok", "labels"):
            record = _record(trial, skill, rng)
            folder.add(trial.key, record if fate == "ok" else replace(record, scores=None))
        elif fate != "unfinished":
            folder.add(trial.key, Record(fate, ["OSError: no file '/home/some one/weights.npy'"]))
    return folder.path


def _record(trial, skill, rng):
    samples, family = trial.samples, trial.candidate.entry.family
    truth = np.eye(len(samples.classes))[samples.y[trial.fold.test]]
    scores = softmax(skill * truth + rng.normal(size=truth.shape), axis=1)
    losses = 2 / np.sqrt(np.arange(1, 21))
    network = {
        "training_loss": losses.tolist(),
        "validation_loss": (losses + rng.uniform(0.2, 0.4, 20)).tolist(),
        "best_epoch": 15,
    }
    diagnostics = {
        "hybrid-ann": {"search_errors": rng.uniform(0.05, 0.2, 30).tolist()},
        "cnn": network,
        "attention": network | {"gate": rng.uniform(0.4, 0.6, samples.X.shape[1]).tolist()},
        "plug-in": {"training_loss": "low", "gate": [[1]], "search_errors": [], "structure": 3},
    }
    return Record(
        "ok",
        trained_on=len(samples.y) - len(truth),
        predicted=scores.argmax(axis=1),
        scores=scores,
        probabilities=True,
        fit_s=float(10 ** (skill - 3 + rng.normal())),
        predict_s=0.001,
        explanation={
            "edges": np.arange(0, samples.X.shape[1] + 1, 4),
            "drops": rng.exponential(0.05, samples.X.shape[1] // 4),
        },
        diagnostics=diagnostics.get(family, {}),
    )
