"""Only a file that leafboard wrote, and that nobody has changed since, is ever replaced."""

import shutil
from pathlib import Path

import pytest

from command import PLUG_INS, leafboard, running, wait_for
from leafboard import Result, compare
from leafboard.store.ownership import LIST

STORED = Path(__file__).with_name("stored")
RUN = ("run", "leaves.csv", "--models", "lda", "--folds", 2, "--out", "out")


def test_a_rerun_keeps_edited_tables_and_figures(leaves):
    leafboard(*RUN)
    board = Path("out/leaderboard.csv")
    edited = [Path(f"out/figures/leaves-{name}.png") for name in ("leaderboard", "confusion")]
    for path in (board, *edited):
        path.write_bytes(path.read_bytes() + b"mine")
    refused = leafboard(*RUN)
    assert (refused.exit_code, "has been changed since" in refused.stderr) == (2, True)
    board.rename("out/mine.csv")
    assert leafboard(*RUN, "--models", "svm").exit_code == 0
    assert "svm" in board.read_text()
    assert all(path.read_bytes().endswith(b"mine") for path in (Path("out/mine.csv"), *edited))


def test_tables_that_no_list_vouches_for_are_set_aside(leaves):
    leafboard(*RUN, "--no-report")
    Path("out", LIST).unlink()
    Path("out/leaderboard.csv").write_text("edited")
    assert leafboard(*RUN, "--no-report").exit_code == 0
    assert Path("out/earlier/leaderboard.csv").read_text() == "edited"
    assert "lda" in Path("out/leaderboard.csv").read_text()


def test_a_run_of_an_earlier_format_is_set_aside_whole(leaves):
    shutil.copytree(STORED / "run-2", "out")
    assert leafboard(*RUN, "--no-report").exit_code == 0
    earlier, stored = (Result.read(folder) for folder in ("out/earlier", STORED / "run-2"))
    assert earlier.predictions.equals(stored.predictions)
    assert Result.read("out").leaderboard["dataset"].tolist() == ["leaves"]


def test_a_second_run_into_a_busy_folder_is_refused(leaves):
    Path("pids").mkdir()
    hangs = ("--models", f"{PLUG_INS}:Hangs", "--set", f"Hangs.pid_folder={Path('pids').resolve()}")
    with running("run", leaves, *hangs, "--jobs", 1, "--out", "out") as first:
        wait_for(lambda: any(Path("pids").iterdir()))
        second = leafboard(*RUN)
        assert (second.exit_code, "Another run is writing" in second.stderr) == (2, True)
        first.kill()
        first.wait()
    assert leafboard(*RUN, "--no-report").exit_code == 0


@pytest.mark.parametrize("flag", ["--junit", "--markdown"])
def test_check_replaces_only_its_own_reports(leaves, flag):
    check, before = ("check", STORED / "baseline-1.json", flag), leaves.read_bytes()
    refused = leafboard(*check, leaves)
    assert (refused.exit_code, "is not from `leafboard check`" in refused.stderr) == (2, True)
    assert leaves.read_bytes() == before
    assert [leafboard(*check, "report").exit_code for _ in range(2)] == [0, 0]
    Path("report").write_text("my notes")
    assert leafboard(*check, "report").exit_code == 2


def test_check_adds_to_the_summary_of_an_actions_step(tmp_path, monkeypatch):
    (summary := tmp_path / "summary").write_text("# Build")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(summary))
    assert leafboard("check", STORED / "baseline-1.json", "--markdown", summary).exit_code == 0
    assert summary.read_text().startswith("# Build\n")
    assert "Passed" in summary.read_text()


def test_a_tilde_means_home(leaves, monkeypatch, tmp_path):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))
    (tmp_path / "home").mkdir()
    shutil.copy(leaves, "home")
    compare("~/leaves.csv", models="lda", folds=2, out="~/x", report=False)
    assert Path("home/x/leaderboard.csv").exists()
    assert not Path("~").exists()
