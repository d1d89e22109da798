"""What the figures show, read back from their artists."""

import itertools

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib.text import Text
from sklearn.metrics import roc_curve

import simulated_runs
from leafboard import Result, StudyError
from leafboard.report.figures import fonts
from leafboard.report.figures.across import cliques
from leafboard.report.figures.style import fitted
from leafboard.report.verdict import overall_verdict
from leafboard.score.roc import FP_RATES, roc_curves
from simulated_runs import FOREIGN, HOSTILE, dataset, models

LONG = [f"tomato leaves with excess nitrogen on day {n} of the second trial" for n in range(3)]
CLASSES = [*HOSTILE, *LONG, *(f"class {n}" for n in range(16))]
NAMES = [*HOSTILE, *LONG, *(f"model {n}" for n in range(22))]


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    study = {"data": [dataset(CLASSES, each=6)], "models": models(NAMES), "folds": 2}
    fates = {"model 0": "labels", "model 1": "failed"}
    return Result.read(simulated_runs.stored(tmp_path_factory.mktemp("run"), fates, **study))


def run(folder, data=None, **study):
    data = data or [dataset(["a", "b", "c"], each=20)]
    return Result.read(simulated_runs.stored(folder, data=data, folds=2, **study))


def texts(figure):
    return [text for text in figure.findobj(Text) if text.get_text() and text.get_visible()]


def test_the_leaderboard_draws_each_ranked_row_with_its_interval(crowded):
    board, ax = crowded.leaderboard.dropna(subset="rank"), crowded.figure("leaderboard").axes[0]
    lines = ax.lines[: 2 * len(board)]
    assert [line.get_xdata()[0] for line in lines[1::2]] == pytest.approx(100 * board["ccr"])
    limits = np.array([line.get_xdata() for line in lines[::2]])
    assert limits == pytest.approx(100 * board[["ccr_low", "ccr_high"]].to_numpy())
    shaded = [round(patch.get_y() + 0.5) for patch in ax.patches]
    assert shaded == np.flatnonzero(board["tied_with_best"]).tolist()
    colours = set(zip(board["family"], (line.get_color() for line in lines[1::2]), strict=True))
    assert len(colours) == len(dict(colours)) == len({colour for _, colour in colours}) == 7


@pytest.mark.parametrize("name", ["leaderboard", "time", "recall"])
def test_names_stay_on_the_page_as_text_and_clear_of_each_other(crowded, name):
    figure = crowded.figure(name)
    own = [text for text in texts(figure) if text.axes or text in figure.texts]
    assert set(HOSTILE) <= {text.get_text() for text in own}
    assert not any(text.get_parse_math() for text in own)
    boxes = [text.get_window_extent() for text in own]
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
    level = [box.padded(-1) for box, t in zip(boxes, own, strict=True) if not t.get_rotation()]
    assert not any(a.overlaps(b) for a, b in itertools.combinations(level, 2))


def test_shortened_names_keep_what_parts_them():
    assert all(f"day {n}" in label for n, label in enumerate(fitted(LONG, 30, 1)))
    assert len(set(fitted(["a b", "a  b", "a\nb"]))) == 3


def test_a_confusion_matrix_has_true_classes_in_rows(crowded):
    best = crowded.confusion[crowded.confusion["candidate"] == crowded.leaderboard["candidate"][0]]
    classes = crowded.standings[0].truth.classes
    counts = best.pivot(index="true", columns="predicted", values="count").loc[classes, classes]
    drawn = crowded.figure("confusion").axes[0].collections[0].get_array()
    assert drawn.data == pytest.approx(counts.to_numpy() / 6)


def test_roc_curves_agree_with_scikit_learn_and_with_the_leaderboard(tmp_path):
    result = run(tmp_path, models=models(["one", "two"]))
    made = result.standings[0].ok["two"].predictions
    made.scores[:] = made.scores.round(1)
    folds = [made.trial == trial for trial in (0, 1)]
    theirs = [roc_curve(made.true[rows] == 1, made.scores[rows, 1])[:2] for rows in folds]
    expected = np.mean([np.interp(FP_RATES, *curve) for curve in theirs], axis=0)
    assert roc_curves(made)[1] == pytest.approx(expected)
    curves = result.figure("roc").axes[0].collections[0].get_segments()[1:]
    areas = [np.trapezoid(curve[:, 1], curve[:, 0]) / 100**2 for curve in curves]
    assert areas == pytest.approx(sorted(result.leaderboard["auc"]), abs=1e-3)


def test_a_sweep_has_a_line_for_each_way_of_fixing_the_other_settings(tmp_path):
    grid = {"models": ["lda", "svm"], "settings": {"svm": {"C": [10, 0.1, 1]}}, "augment": [0, 1]}
    result = run(tmp_path, **grid)
    panels = {ax.get_xlabel(): ax for ax in result.figure("sweeps").axes}
    assert {name: len(ax.lines) for name, ax in panels.items()} == {"augment": 4, "C": 2}
    assert [label.get_text() for label in panels["C"].get_xticklabels()] == ["0.1", "1", "10"]
    names = [text.get_text() for text in panels["C"].get_legend().get_texts()]
    line, ccr = (
        panels["C"].lines[names.index("svm(augment=1)")],
        result.leaderboard.set_index("candidate")["ccr"],
    )
    assert line.get_ydata() == pytest.approx(
        [100 * ccr[f"svm(augment=1, C={c})"] for c in (0.1, 1, 10)]
    )


def test_the_critical_difference_diagram_places_the_mean_ranks(tmp_path):
    data = [dataset(["a", "b"], f"site {n}", seed=n) for n in range(2)]
    result = run(tmp_path, data, models=models(["one", "two", "three"]))
    figure = result.figure("critical-difference")
    marks = [line.get_xdata()[0] for line in figure.axes[0].lines if line.get_marker() != "None"]
    assert marks == result.summary["mean_rank"].tolist()
    assert any("too few datasets" in " ".join(t.get_text().split()) for t in figure.texts)
    with pytest.raises(StudyError, match=r"one of \['site 0', 'site 1'\]"):
        result.figure("roc")


def test_a_mean_rank_says_when_it_leaves_candidates_out(tmp_path):
    data = [dataset(["a", "b"], f"site {n}", seed=n) for n in range(2)]
    for names, words in (("ab", "Only a was ranked on every"), ("abc", "among the 2 of 3")):
        result = run(tmp_path / names, data, models=models(names), fates={"b": "failed"})
        assert words in " ".join(overall_verdict(result.summary))


def test_no_bar_joins_a_pair_that_differs():
    rng = np.random.default_rng(0)
    for _ in range(50):
        differ = np.triu(rng.random((7, 7)) < 0.2, 1)
        runs = [
            (a, b)
            for a in range(7)
            for b in range(a + 1, 7)
            if not differ[a : b + 1, a : b + 1].any()
        ]
        longest = [
            r for r in runs if not any(o != r and o[0] <= r[0] and r[1] <= o[1] for o in runs)
        ]
        assert cliques(differ | differ.T) == longest


def test_a_figure_that_cannot_be_drawn_says_why(crowded):
    with pytest.raises(StudyError, match='Did you mean "recall"'):
        crowded.figure("recal")
    with pytest.raises(StudyError, match='nothing to draw "sweeps"'):
        crowded.figure("sweeps")


@pytest.mark.filterwarnings("error")
def test_missing_letters_cost_one_line_and_the_users_style_is_left_alone(
    tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.setattr(fonts, "_installed", list)
    result = run(tmp_path, [dataset([*FOREIGN, "\N{HERB}"])], models=models(["one"]))
    with mpl.rc_context({"text.usetex": True}):
        result.figure("recall")
        result.figure("confusion")
        assert mpl.rcParams["text.usetex"]
    assert capsys.readouterr().err.count("No installed font") == 1
    assert not caplog.records
