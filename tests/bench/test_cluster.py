"""A real Dask scheduler and two workers, on the loopback address."""

import json
import os
import socket
import subprocess
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

import pandas as pd
import psutil
import pytest

from command import PLUG_INS, alive, leafboard, running, wait_for
from leafboard.execute import cluster as client_side

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


def kill_tree(process):
    with suppress(psutil.NoSuchProcess):
        for each in (*process.children(recursive=True), process):
            each.kill()


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """The scheduler's address and the workers, which work in a folder of their own."""
    folder = tmp_path_factory.mktemp("cluster")
    environment = {**os.environ, "LEAFBOARD_CACHE": str(folder)}
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            process = psutil.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL)
            stack.callback(kill_tree, process)
            return process

        file = folder / "scheduler.json"
        start("scheduler", "--port", "0", "--scheduler-file", file)
        wait_for(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        address = json.loads(file.read_text())["address"]
        kinds = ("--nanny", "--no-nanny")
        yield address, [start("worker", address, "--nthreads", "1", kind) for kind in kinds]


def logged(folder, seconds):
    (log := Path(folder).resolve()).mkdir(exist_ok=True)
    return (
        "--models",
        f"{PLUG_INS}:Logged",
        "--set",
        f"Logged.log={log}",
        "--set",
        f"Logged.seconds={seconds}",
    )


def pids(folder):
    return {int(file.name.partition("-")[0]) for file in Path(folder).iterdir()}


def test_time_limits_hold_and_a_crash_costs_one_model(cluster, leaves):
    models = ("--models", f"{PLUG_INS}:Hangs,{PLUG_INS}:Crashes,lda", "--folds", 2, "--timeout", 1)
    models += ("--no-tune",)
    assert (
        leafboard("run", leaves, *models, "--scheduler", cluster[0], "--out", "out").exit_code == 1
    )
    status = pd.read_csv("out/leaderboard.csv", index_col="candidate")["status"]
    assert status.to_dict() == {"lda": "ok", "Crashes": "failed", "Hangs": "timeout"}


def test_a_timeout_drops_the_remaining_folds(cluster, leaves):
    study = ("run", leaves, *logged("log", 600), "--folds", 12, "--timeout", 0.5, "--no-report")
    assert "timeout" in leafboard(*study, "--scheduler", cluster[0]).stdout
    assert len(pids("log")) <= 4


def test_workers_with_other_libraries_give_no_results(cluster, leaves, monkeypatch):
    monkeypatch.setattr(client_side, "environment_digest", lambda: "other")
    done = leafboard("run", leaves, "--models", "lda", "--scheduler", cluster[0])
    assert (done.exit_code, "libraries differ" in done.stdout) == (1, True)


def test_trials_stop_when_their_client_is_killed(cluster, leaves):
    with running("run", leaves, *logged("log", 600), "--scheduler", cluster[0]) as run:
        wait_for(lambda: len(pids("log")) == 2)
        run.kill()
    wait_for(lambda: not any(map(alive, pids("log"))))


def test_a_lost_workers_trials_are_redone_to_the_local_result(cluster, leaves):
    address, workers = cluster
    study = ("run", leaves, *logged("log", 1), "--models", "svm", "--no-report", "--no-cache")
    with running(*study, "--scheduler", address, "--out", "remote") as run:
        wait_for(lambda: len(pids("log")) == 2)
        orphans = [child.pid for child in workers[1].children()]
        workers[1].kill()
        assert run.wait(120) == 0
    assert len(list(Path("log").iterdir())) > 5
    wait_for(lambda: not any(map(alive, orphans)))
    leafboard(*study, "--out", "local")
    assert Path("remote/predictions.csv").read_text() == Path("local/predictions.csv").read_text()


def test_a_scheduler_that_does_not_answer_is_bad_input(leaves, monkeypatch):
    monkeypatch.setattr(client_side, "_CONNECT_SECONDS", 0.5)
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        done = leafboard("run", leaves, "--models", "lda", "--scheduler", address)
    assert (done.exit_code, "No Dask scheduler answers" in done.stderr) == (2, True)
