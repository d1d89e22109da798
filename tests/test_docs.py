"""The manual's examples run, each page in a folder of its own."""

import re
import shlex
from pathlib import Path

import pytest

import simulated
from command import leafboard

ROOT = Path(__file__).resolve().parents[1]
PAGES = [
    *sorted(ROOT.glob("*.md")),
    ROOT / "results/README.md",
    *sorted((ROOT / "docs").glob("*.md")),
]
# A preset would take minutes. The registry's own tests cover its members.
QUICKER = {"--models papers": "--models lda"}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_examples_run_and_links_lead_somewhere(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    text = page.read_text()
    for target in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]+)', text):
        assert (page.parent / target).exists()
    leaves = simulated.table().rename(columns={"label": "treatment", "group": "plant"})
    leaves.to_csv(tmp_path / "leaves.csv", index=False)
    simulated.photographs(tmp_path / "photos")
    for language, code in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if named := re.match(r"# (\S+\.\w+)\n", code):
            (tmp_path / named[1]).write_text(code)
        elif language == "python":
            exec(code, {"__name__": "__main__"})
        elif language == "sh":
            for line in re.findall(r"^leafboard (.*)", code.replace("\\\n", ""), re.MULTILINE):
                for slow, quick in QUICKER.items():
                    line = line.replace(slow, quick)
                done = leafboard(*shlex.split(line, comments=True))
                assert done.exit_code == 0, done.stderr
