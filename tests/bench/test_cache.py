import errno
import signal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.svm import SVC

import simulated
from command import PLUG_INS, leafboard, running, wait_for
from leafboard.api import run_plan
from leafboard.core.record import Record
from leafboard.core.study import Options, Study
from leafboard.plan.planning import make_plan
from leafboard.store import identity
from leafboard.store.files import read_record, write_record
from leafboard.store.identity import model_digest
from leafboard_classifiers import create


@pytest.fixture
def study(leaves):
    """Arguments of a run that logs its fits."""
    Path("log").mkdir()
    logged = ("--models", f"{PLUG_INS}:Logged", "--set", f"Logged.log={Path('log').resolve()}")
    return ("run", leaves, *logged, "--no-report")


def fits():
    return len(list(Path("log").iterdir()))


def test_only_what_is_new_is_trained_and_timings_stay_real(study):
    leafboard(*study, "--out", "a")
    again = leafboard(*study, "--models", "lda", "--out", "b")
    assert (fits(), "5 came from the cache" in again.stderr) == (5, True)
    first, second = (pd.read_csv(f"{out}/folds.csv").query("candidate == 'Logged'") for out in "ab")
    pd.testing.assert_frame_equal(first, second, check_dtype=False)


def test_any_change_that_matters_trains_again(study, leaves):
    changes = [
        [],
        ["--no-cache"],
        ["--seed", 1],
        ["--set", "Logged.seconds=0.01"],
        ["--group", "none"],
    ]
    for count, change in enumerate(changes, start=1):
        leafboard(*study, "--protocol", "holdout", *change)
        assert fits() == count
    simulated.table(seed=1).to_csv(leaves, index=False)
    leafboard(*study, "--protocol", "holdout")
    assert fits() == 6


def test_failures_are_not_kept_and_a_time_limit_still_holds(study, cache):
    slow = (*study, "--protocol", "holdout", "--set", "Logged.seconds=1")
    assert leafboard(*slow, "--timeout", 0.5).exit_code == 1
    assert not list(cache.rglob("*.npz"))
    assert leafboard(*slow).exit_code == 0
    assert leafboard(*slow, "--timeout", 0.5).exit_code == 1


def test_the_digest_follows_a_plug_ins_file_and_its_imports(tmp_path):
    model, helper = tmp_path / "model.py", tmp_path / "lazily_imported.py"
    code = "from sklearn.svm import SVC\nclass M(SVC):\n    def f(self): import lazily_imported\n"
    digests = []
    for file, text in ((model, code), (helper, "C = 1"), (helper, "C = 2"), (model, code + "#")):
        file.write_text(text)
        digests.append(model_digest(create(f"{model}:M")))
    assert len(set(digests) - {None}) == 4
    assert model_digest(create(f"{model}:M")) == digests[-1]


def test_the_digest_follows_nested_settings_and_library_versions(monkeypatch):
    def digest(C):
        return model_digest(make_pipeline(FunctionTransformer(pd.isna), SVC(C=C)))

    before = digest(1)
    assert before == digest(1) != digest(2)
    monkeypatch.setattr(identity.metadata, "version", lambda name: "99")
    assert digest(1) not in (before, None)


def test_code_that_cannot_be_pinned_down_has_no_digest():
    class Local(SVC):
        pass

    assert model_digest(Local()) is None
    assert model_digest(SVC(kernel=lambda a, b: a @ b.T)) is None


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_the_same_command_resumes_to_the_same_predictions(study, how):
    slow = (*study, "--set", "Logged.seconds=0.3", "--jobs", 1, "--out")
    with running(*slow, "broken") as run:
        wait_for(lambda: len(list(Path("broken/records").glob("*.npz"))) >= 3)
        run.send_signal(how)
        run.wait(30)
    leafboard(*slow, "broken")
    assert fits() <= 6
    leafboard(*slow, "whole", "--no-cache", "--jobs", 2)
    assert Path("broken/predictions.csv").read_text() == Path("whole/predictions.csv").read_text()


def test_a_full_disk_stops_cleanly_and_the_run_resumes(study, monkeypatch):
    written = []

    def write_until_full(record, path):
        if len(written) == 4:
            raise OSError(errno.ENOSPC, "No space left on device")
        written.append(write_record(record, path))

    with monkeypatch.context() as patch:
        for module in ("folder", "cache"):
            patch.setattr(f"leafboard.store.{module}.write_record", write_until_full)
        done = leafboard(*study, "--out", "out")
    assert (done.exit_code, done.stderr.splitlines()[-1]) == (2, "No space left on device")
    again = leafboard(*study, "--out", "out")
    assert (again.exit_code, "2 came from the cache" in again.stderr) == (0, True)


def test_two_runs_share_a_cache_and_a_damaged_entry_is_trained_again(study, cache):
    with running(*study, "--out", "a") as one, running(*study, "--out", "b") as other:
        assert (one.wait(60), other.wait(60)) == (0, 0)
    entries, before = list(cache.rglob("*.npz")), fits()
    entries[0].write_bytes(entries[0].read_bytes()[:100])
    entries[1].write_bytes(b"")
    leafboard(*study, "--out", "c")
    assert (len(entries), fits()) == (5, before + 2)
    assert len({Path(out, "predictions.csv").read_text() for out in "abc"}) == 1


def test_no_flipped_bit_passes_for_a_record(tmp_path):
    file, scores = tmp_path / "record.npz", np.random.default_rng(0).random((20, 3))
    write_record(Record("ok", predicted=scores.argmax(axis=1), scores=scores), file)
    sound = file.read_bytes()
    for at, byte in enumerate(sound):
        file.write_bytes(sound[:at] + bytes([byte ^ 1 << at % 8]) + sound[at + 1 :])
        if (record := read_record(file)) is not None:
            np.testing.assert_array_equal(record.scores, scores)
            np.testing.assert_array_equal(record.predicted, scores.argmax(axis=1))


USES_HELPER = """
import importlib
from sklearn.dummy import DummyClassifier

class Mine(DummyClassifier):
    def predict(self, X):
        {}
        return [helper.ANSWER] * len(X)
"""


def answer(plan):
    return run_plan(plan, Options(jobs=1, progress=False)).predictions["predicted"][0]


def plan_with_helper(text, file="helper.py"):
    Path(file).write_text(text)
    return make_plan(Study.of(data="leaves.csv", models="mine.py:Mine", protocol="holdout"))


@pytest.mark.own_workers
def test_a_helper_loaded_by_importlib_is_noticed(leaves):
    Path("mine.py").write_text(USES_HELPER.format("helper = importlib.import_module('hidden')"))
    for name in ("rust", "wilt"):
        assert answer(plan_with_helper(f"ANSWER = '{name}'", "hidden.py")) == name


@pytest.mark.own_workers
def test_a_result_is_never_kept_under_code_that_did_not_make_it(leaves):
    Path("mine.py").write_text(USES_HELPER.format("import helper"))
    plan = plan_with_helper("ANSWER = 'rust'")
    Path("helper.py").write_text("ANSWER = 'healthy'")
    assert answer(plan) == "healthy"
    assert answer(plan_with_helper("ANSWER = 'rust'")) == "rust"


def test_a_cache_that_cannot_be_written_costs_only_a_warning(study, leaves, monkeypatch):
    monkeypatch.setenv("LEAFBOARD_CACHE", str(leaves))
    done = leafboard(*study)
    assert (done.exit_code, done.stderr.count("without the cache")) == (0, 1)


def test_the_cache_can_be_seen_and_cleared_without_touching_other_files(study, cache):
    leafboard(*study)
    (cache / "trials" / "notes.txt").write_text("mine")
    assert "5 trials" in leafboard("cache").stdout
    assert "Deleted 5 trials" in leafboard("cache", "--clear").stdout
    assert [file.name for file in cache.rglob("*") if file.is_file()] == ["notes.txt"]
