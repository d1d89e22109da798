"""Mean spectra, band importance, and the pictures of what a model looked at."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import zscore

import simulated
import simulated_runs
from command import PLUG_INS, leafboard
from leafboard import Result, compare
from leafboard.core.record import Record
from leafboard.core.study import Study
from leafboard.execute.kinds import kind_of
from leafboard.execute.kinds.measurements import band_importance, window_edges
from leafboard.execute.trials import explaining
from leafboard.plan.manifest import planned_run
from leafboard.plan.planning import make_plan
from plug_ins import Spy


def test_only_the_window_that_a_model_reads_matters_even_in_a_fold_of_one_class():
    X = np.random.default_rng(0).normal(size=(2000, 48))
    y, edges = X[:, 21] > 0, window_edges(48, None)
    test = np.flatnonzero(y)[:100]
    drops = band_importance(lambda X: X[:, 21] > 0, X, y, test, edges, seed=0)
    assert (np.flatnonzero(drops).tolist(), edges[10:12].tolist()) == ([10], [20, 22])
    assert drops[10] == pytest.approx(1 - np.delete(y, test).mean(), abs=0.06)


def test_windows_cover_every_band_and_stop_at_gaps():
    edges = window_edges(107, np.r_[np.arange(37.0), 500 + np.arange(70.0)])
    assert {0, 37, 107} <= set(edges)
    assert len(edges) == 25
    assert window_edges(3, None).tolist() == [0, 1, 2, 3]


def test_mean_spectra_are_stored_for_each_own_chain_and_merged_class(leaves):
    Spy.fitted_on = None
    study = {"preprocess": ["range:450:600,snv", Spy()], "merge": {"ill": ["rust", "wilt"]}}
    result = Result.read(simulated_runs.stored(Path("out"), data=[leaves], models=["lda"], **study))
    stored, table = result.standings[0].truth.spectra, pd.read_csv(leaves)
    assert (list(stored), Spy.fitted_on) == (["", "range:450:600,snv"], None)
    ill = table[table["label"] != "healthy"]
    assert stored[""].mean[1] == pytest.approx(ill.loc[:, "400":].mean().to_numpy())
    assert stored[""].sd[1] == pytest.approx(ill.loc[:, "400":].std(ddof=0).to_numpy())
    line = result.figure("spectra").axes[1].lines[1]
    assert line.get_xdata().tolist() == list(range(450, 610, 10))
    assert line.get_ydata() == pytest.approx(zscore(ill.loc[:, "450":"600"], axis=1).mean(axis=0))


def test_explaining_changes_no_result_and_is_cached_only_when_it_worked(leaves, cache):
    study = ("run", leaves, "--models", f"lda,{PLUG_INS}:Fussy", "--protocol", "holdout")
    study += ("--no-report", "--jobs", 1, "--out")
    runs = {"plain": [], "asked": ["--explain"], "again": []}
    said = {out: leafboard(*study, out, *flags) for out, flags in runs.items()}
    plain, asked, again = (Result.read(out) for out in runs)
    assert [done.exit_code for done in said.values()] == [0, 0, 0]
    assert ["2 came from the cache" in done.stderr for done in said.values()] == [0, 0, 1]
    pd.testing.assert_frame_equal(plain.predictions, asked.predictions)
    notes = [r.leaderboard.set_index("candidate")["note"]["Fussy"] for r in (asked, again)]
    assert notes == ["not explained: RuntimeError: asked too often", ""]
    assert not any(record.explanation for record in again.run.records.values())

    cached = compare(leaves, models="lda", protocol="holdout", explain=True, progress=False)
    (record,), (first,) = (r.standings[0].ok["lda"].records.values() for r in (cached, asked))
    assert record.fit_s == first.fit_s
    (panel,) = asked.figure("importance").axes
    heights = [bar.get_height() for bar in panel.patches]
    assert heights == pytest.approx(100 * record.explanation["drops"])
    assert max(heights) > 1


class Seeing:
    """Stands for a fitted model of photographs. Its features are each photograph's mean colour."""

    backbone = "any"

    def __init__(self):
        self.classifier_ = self

    def predict(self, X):
        return np.zeros(len(X))

    def embed(self, X):
        return np.array([np.asarray(photo).mean(axis=(0, 1)) for photo in X])

    def grad_cam(self, X, labels):
        return np.tile([[0.0, 1.0], [0.0, 0.0]], (len(X), 1, 1))


def test_photographs_are_kept_only_on_request_and_drawn_with_their_own_maps(tmp_path):
    photos = simulated.photographs(tmp_path / "leaves")
    (weights := tmp_path / "never-loaded.safetensors").touch()
    plan = make_plan(Study.of(data=[photos], models=["lda"], weights=weights, folds=2))
    assert planned_run(plan).truths["leaves"].thumbnails is None
    (trials, run), (data,) = explaining(plan, planned_run(plan)), plan.datasets
    assert [trial.explain for trial in trials] == [True, False]

    explained = kind_of(plan.candidates[0].backbone).explained
    samples = data.samples._replace(X=data.dataset.photos)
    for trial in plan.trials:
        found = explained(Seeing(), trial.task, samples) if not run.records else None
        predicted = np.zeros(len(trial.fold.test), int)
        run.records[trial.key] = Record("ok", predicted=predicted, fit_s=1, explanation=found)
    result, test = Result(run), data.folds[0].test
    shown = test[run.records[plan.trials[0].key].explanation["shown"]]
    assert np.bincount(samples.y[shown]).tolist() == [3] * len(samples.classes)

    originals, maps = (ax.images[0].get_array() for ax in result.figure("grad-cam").axes)
    last = np.asarray(replace(samples.X[shown[-1]], side=160))
    assert (originals[:, -164:-4] == last).all()
    assert maps[:40, -44:-4].mean() > maps[-40:, -44:-4].mean() + 50
    points, rings = result.figure("t-sne").axes[0].collections
    assert len(points.get_offsets()) == len(test)
    assert len(rings.get_offsets()) == np.sum(samples.y[test] != 0)
    names = [photo.name for photo in samples.X[test]]
    assert result.predictions["file"][: len(test)].tolist() == names
