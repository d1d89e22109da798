import signal

import pandas as pd
import psutil
import pytest

import leafboard
import plug_ins
from command import PLUG_INS, alive, leafboard_process, running, wait_for
from simulated import spectra


def test_bad_models_fail_with_a_reason_and_the_others_finish(leaves):
    names = ["Raises", "Exits", "Crashes", "Hangs", "Invents", "Chatty"]
    models = ",".join([*(f"{PLUG_INS}:{name}" for name in names), "lda"])
    done = leafboard_process(
        "run", leaves, "--models", models, "--folds", 2, "--timeout", 2, "--no-tune", "--out", "out"
    )
    board = pd.read_csv("out/leaderboard.csv", index_col="candidate")
    assert done.returncode == 1
    assert board.loc[names, "status"].tolist() == [*["failed"] * 3, "timeout", "failed", "ok"]
    reasons = ["no [bold]luck", "SystemExit: 3", "SIGKILL", "limit of 2 s", "'mildew'", "the gap"]
    for name, reason in zip(names, reasons, strict=True):
        assert reason in board.loc[name, "note"]
        assert reason in done.stdout
    assert (
        board["rank"].notna().tolist() == board["ccr"].notna().tolist() == [True] * 2 + [False] * 5
    )
    assert "chatter" not in done.stdout
    assert "Traceback" not in done.stderr


@pytest.mark.own_workers
def test_a_trial_has_one_thread(monkeypatch):
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "2")
    X, y, _ = spectra()
    notes = leafboard.compare(X, y, models=[plug_ins.CountsThreads()], jobs=1).leaderboard["note"]
    assert notes[0] == "threads: {1}"


@pytest.mark.own_workers
def test_the_time_limit_starts_after_imports(tmp_path, monkeypatch):
    (tmp_path / "slow_to_import.py").write_text("import time; time.sleep(3)")
    monkeypatch.syspath_prepend(tmp_path)
    X, y, _ = spectra()
    assert leafboard.compare(X, y, models=[plug_ins.SlowImport()], timeout=2, jobs=1).ok


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_workers_end_with_their_parent_and_finished_trials_are_kept(leaves, tmp_path, how):
    (pids := tmp_path / "pids").mkdir()
    models = ["--models", f"lda,{PLUG_INS}:Hangs", "--set", f"Hangs.pid_folder={pids}"]
    with running("run", leaves, *models, "--jobs", 2, "--out", "out") as run:
        wait_for(lambda: len(list(pids.iterdir())) == 2)
        wait_for(lambda: len(list(tmp_path.glob("out/records/*.npz"))) == 6)
        children = [child.pid for child in psutil.Process(run.pid).children(recursive=True)]
        run.send_signal(how)
        assert run.wait(30) != 0
    wait_for(lambda: not any(map(alive, children)))
    statuses = leafboard.Result.read("out").leaderboard.set_index("candidate")["status"]
    assert statuses.to_dict() == {"lda": "ok", "Hangs": "failed"}


@pytest.mark.own_workers
def test_what_a_plug_in_starts_ends_with_the_run(tmp_path):
    X, y, _ = spectra()
    assert leafboard.compare(X, y, models=[plug_ins.Spawns(str(tmp_path))], folds=2, jobs=1).ok
    pids = [int(file.name) for file in tmp_path.iterdir()]
    assert len(pids) == 2
    wait_for(lambda: not any(map(alive, pids)), seconds=10)
