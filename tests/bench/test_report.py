"""The page, the files around it, and `leafboard report`."""

import html
import json
import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
from PIL import Image

import simulated_runs
from command import leafboard
from leafboard import Result
from leafboard.report import publish
from leafboard.report.page.rerun import command
from leafboard.report.paths import pathless
from leafboard.store.drawn import Drawn
from simulated_runs import HOSTILE, dataset, models

FATES = {"broken": "failed", "slow": "timeout", "late": "unfinished", HOSTILE[3]: "labels"}
# Opens the page at a phone's width, uses it, and writes down what it saw.
VISITOR = """<iframe src="report.html" width="360"></iframe><pre></pre><script>
onload = () => {
  const frame = frames[0], page = frame.document, table = page.querySelector("#leaderboard table");
  const names = () => [...table.tBodies[0].rows].map((row) => row.cells[1].textContent);
  const sorted = (text) => {
    [...table.querySelectorAll("button")].find((button) => button.textContent == text).click();
    return names();
  };
  const seen = { first: names(), fit: sorted("Fit"), again: sorted("Fit") };
  seen.auc = sorted("Macro AUC");
  table.querySelector("tbody a").click();
  seen.opened = page.querySelector("details[open] summary bdi").textContent;
  for (const part of page.querySelectorAll("details")) part.open = true;
  seen.spill = page.documentElement.scrollWidth - page.documentElement.clientWidth;
  seen.requests = frame.performance.getEntriesByType("resource").map((entry) => entry.name);
  seen.scripts = page.scripts.length;
  seen.images = [...page.images].map((image) => image.naturalWidth);
  document.querySelector("pre").textContent = JSON.stringify(seen);
};
</script>"""


@pytest.fixture(scope="module")
def drawn(tmp_path_factory):
    """An unfinished run in which every name is hostile."""
    folder = tmp_path_factory.mktemp("run")
    data = dataset([*HOSTILE[:2], HOSTILE[4]], "</title><script>x</script> 100%_[a]")
    chosen = models([*HOSTILE, "broken", "slow", "late"])
    simulated_runs.stored(folder, FATES, data=[data], models=chosen, folds=2)
    assert leafboard("report", folder).stdout == f"{folder / 'report.html'}\n"
    return folder


def page(folder):
    return (folder / "report.html").read_text("utf-8")


def block(folder, name):
    return html.unescape(re.search(f'class="{name}">([^<]*)', page(folder))[1])


def test_every_figure_is_a_png_and_a_pdf_and_is_on_the_page(drawn):
    pngs = sorted(drawn.glob("figures/*.png"))
    assert {"leaderboard", "metrics", "time", "confusion", "recall", "roc", "roc-classes",
            "training", "convergence", "spectra", "importance", "gate",
            } <= {png.stem.split("-", 1)[1] for png in pngs}  # fmt: skip
    assert page(drawn).count("data:image/png") == len(pngs)
    for png in pngs:
        with Image.open(png) as image:
            assert image.convert("L").getextrema()[0] < 60
        assert png.with_suffix(".pdf").read_bytes().startswith(b"%PDF")


def test_the_page_leads_with_the_verdict_and_hides_no_failure(drawn):
    text = html.unescape(page(drawn))
    order = ["verdict", "leaderboard", "audit", "figures", "candidates", "reproduce"]
    assert re.findall(r'<section id="(\w+)"', text) == order
    assert Result.read(drawn).verdict.split(". ")[0] in text
    assert "2 of its 16 trials had not ended" in text
    assert "slow</bdi>: OSError: no file 'weights.npy'" in text


def test_the_page_holds_no_markup_of_the_users_no_link_out_and_no_path(drawn):
    text = page(drawn)
    assert text.count("<script") == 1
    assert "<img src=x" not in text
    assert all(t.startswith(("data:", "#")) for t in re.findall(r'(?:src|href)="([^"]*)', text))
    assert "some one" not in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_in_a_browser_it_sorts_fits_a_phone_and_fetches_nothing(drawn, tmp_path):
    shutil.copy(drawn / "report.html", tmp_path)
    (tmp_path / "visit.html").write_text(VISITOR)
    flags = [
        *("--headless", "--disable-gpu", "--no-first-run", "--disable-background-networking"),
        *("--disable-component-update", "--disable-sync", "--allow-file-access-from-files"),
        *("--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={tmp_path / 'profile'}"),
        *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
    ]
    visit = ["chromium", *flags, "--dump-dom", (tmp_path / "visit.html").as_uri()]
    dom = subprocess.run(visit, capture_output=True, text=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))
    board = Result.read(drawn).leaderboard.set_index("candidate")
    by_time = board["fit_s"].dropna().sort_values().index.tolist()
    assert seen["first"] == board.index.tolist()
    assert (seen["fit"][:5], seen["again"][:5]) == (by_time, by_time[::-1])
    assert board["auc"][seen["auc"][:4]].tolist() == sorted(board["auc"].dropna(), reverse=True)
    assert seen["opened"] == seen["auc"][0]
    assert (seen["spill"], seen["requests"], seen["scripts"]) == (0, [], 1)
    assert len(seen["images"]) == len(list(drawn.glob("figures/*.png")))
    assert min(seen["images"]) > 0


def test_the_latex_table_escapes_names_and_keeps_its_columns(drawn):
    table = block(drawn, "latex")
    assert r"\$x\$ and \$\textbackslash{}frac\$" in table
    assert r"50\% \& \_a\_ \#1 \{b\}\textasciitilde{}\textasciicircum{}" in table
    rows = [line for line in table.splitlines() if line.endswith("\\\\")]
    assert [len(re.findall(r"(?<!\\)&", row)) for row in rows] == [6] * 6
    assert f"\\textbf{{{100 * Result.read(drawn).leaderboard['ccr'][0]:.1f}}}" in rows[1]


def test_the_pages_command_plans_the_same_trials(leaves, monkeypatch):
    study = {
        "data": [str(leaves.resolve())],
        "models": ["lda", "svm", "gcn"],
        "settings": {"svm": {"C": [0.1, 1]}, "gcn": {"levels": [[1, 2]], "patience": None}},
        "preprocess": ["none", "snv,d1:7"],
        "merge": {"ill or worse": ["rust", "wilt"]},
        "train_size": [0.3],
        "folds": 3,
        "seed": 4,
        "rank_by": "auc",
    }
    manifest = Result.read(simulated_runs.stored(Path("out"), **study)).run.manifest
    line = command(manifest)
    assert str(Path.cwd()) not in line

    def stop(plan, options):
        raise SystemExit(json.dumps([plan.study.merge, [trial.key for trial in plan.trials]]))

    monkeypatch.setattr("leafboard.api.run_plan", stop)
    again = leafboard(*shlex.split(line.replace("\\\n", ""))[1:])
    keys = [key for row in manifest["rows"] for key in row["trials"]]
    assert json.loads(again.output) == [study["merge"], keys]


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        ("Logged(log=/home/me/a, seconds=1)", "Logged(log=a, seconds=1)"),
        ("Mine(a=/home/me/x.npy, b=/home/me/y.npy)", "Mine(a=x.npy, b=y.npy)"),
        ("/home/O'Neil/my models/mine.py:Mine", "mine.py:Mine"),
        (r"\\server\share\me\leaves.csv", "leaves.csv"),
        ("../../me/leaves.csv", "leaves.csv"),
        ("a 70/30 split of N/P/K, 1 / 2 / 3", "a 70/30 split of N/P/K, 1 / 2 / 3"),
    ],
)
def test_paths_lose_their_folders(text, shared):
    assert pathless(text) == shared


def test_a_run_of_format_1_is_drawn(tmp_path):
    folder = shutil.copytree(Path(__file__).with_name("stored") / "run-1", tmp_path / "run")
    assert leafboard("report", folder).exit_code == 0
    assert "that of lda: CCR 51.9%" in page(folder)
    assert "--classes Woods,Grass-pasture --no-safeguards --models lda" in block(folder, "command")
    assert "with leafboard 0.1.0 (Python 3.11.7" in block(folder, "methods")


def test_a_run_with_nothing_to_rank_gets_a_page_and_no_run_gets_an_error(tmp_path):
    assert "holds no run.json" in leafboard("report", tmp_path).stderr
    data = [dataset(["a", "b"], name) for name in ("north", "south")]
    simulated_runs.stored(tmp_path, {"lda": "unfinished"}, data=data, models=["lda"])
    assert leafboard("report", tmp_path).exit_code == 0
    assert "No candidate could be ranked" in page(tmp_path)
    (tmp_path / "records" / "dataset-1.npz").write_text("cut short")
    assert "dataset-1.npz is damaged" in leafboard("report", tmp_path).stderr


def test_a_new_run_removes_the_old_report_and_nothing_of_the_users(drawn, tmp_path):
    folder = shutil.copytree(drawn, tmp_path / "run")
    roc = next(folder.glob("figures/*-roc.png"))
    copy = Path(shutil.copy(roc, roc.with_stem(f"{roc.stem}-final")))
    edited = roc.with_suffix(".pdf")
    edited.write_text("edited")
    data = dataset([*HOSTILE[:2], HOSTILE[4]], Result.read(folder).standings[0].truth.name)
    simulated_runs.stored(folder, data=[data], models=models([*HOSTILE, "new"]), folds=2)
    assert set(folder.glob("figures/*")) == {copy, edited}
    assert not (folder / "report.html").exists()


def test_a_file_of_the_users_is_never_replaced(tmp_path):
    drawn = Drawn(tmp_path, ["leaves"])
    figure = drawn.figures / "leaves-roc.pdf"
    drawn.page.write_text("mine")
    for version in (b"1", b"2"):
        drawn.replace(dict.fromkeys((drawn.page, figure), version))
        assert figure.read_bytes() == version
    assert drawn.page.read_text() == "mine"


def test_workers_draw_the_same_page(tmp_path, monkeypatch):
    monkeypatch.setattr(publish, "_DATASETS_FOR_A_WORKER", 1)
    data = [dataset(["a", "b"], name) for name in ("one", "two")]
    simulated_runs.stored(tmp_path, {}, data=data, models=models(["lda"]), folds=2)
    result = Result.read(tmp_path)
    assert result.draw(tmp_path, jobs=2).read_text() == result.draw(tmp_path, jobs=1).read_text()
