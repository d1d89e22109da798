"""What differs on Windows, imitated."""

import json
import os
import shlex
from pathlib import Path

import pytest

from command import leafboard, leafboard_process
from leafboard.core.portable import command_line
from leafboard.store import identity

RUN = ("run", "leaves.csv", "--models", "lda", "--no-tune", "--no-report", "--out", "out")


def test_a_run_and_its_gate_work_across_drives(leaves, monkeypatch):
    def across_drives(*_):
        raise ValueError("path is on mount 'C:', start on mount 'Z:'")

    with monkeypatch.context() as patch:
        patch.setattr(os.path, "relpath", across_drives)
        commands = (RUN, ("baseline", "out", "--out", "b.json"), ("check", "b.json"))
        codes = [leafboard(*words).exit_code for words in commands]
    assert codes == [0, 0, 0]
    assert json.loads(Path("out/run.json").read_bytes())["working_directory"] == str(Path.cwd())


def test_a_pipe_takes_a_name_outside_its_code_page(leaves, monkeypatch):
    leaves.write_text(leaves.read_text().replace("rust", "锈病"), "utf-8")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    assert leafboard_process("inspect", leaves).returncode == 0


def test_a_table_that_is_open_in_excel_is_named_before_any_training(leaves, monkeypatch):
    leafboard(*RUN)
    opened = Path.open

    def locked(path, mode="r", *rest, **options):
        if path.name == "leaderboard.csv" and mode != "rb":
            raise PermissionError
        return opened(path, mode, *rest, **options)

    monkeypatch.setattr(Path, "open", locked)
    done = leafboard(*RUN)
    assert (done.exit_code, "5/5" in done.stderr) == (2, False)
    assert "leaderboard.csv: It is open in another program" in done.stderr


def test_line_ends_do_not_change_the_digest_of_the_code(tmp_path, monkeypatch):
    monkeypatch.setattr(identity, "_files", lambda _: [tmp_path / "a.py"])
    digests = []
    for code in (b"a = 1\n", b"a = 1\r\n", b"a = 2\n"):
        (tmp_path / "a.py").write_bytes(code)
        digests.append(identity.environment_digest.__wrapped__())
    assert digests[0] == digests[1] != digests[2]


@pytest.mark.skipif(os.name == "nt", reason="cmd.exe has no single quotes")
def test_commands_have_double_quotes_where_those_are_safe():
    assert command_line(["a b.csv", "C=[1,2]", "x"]) == '"a b.csv" "C=[1,2]" x'
    assert command_line(["$HOME"]) == shlex.quote("$HOME")
