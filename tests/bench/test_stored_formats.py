"""Files as each format version wrote them. They must open for good, so never make them again."""

from pathlib import Path

import pytest

import leafboard

STORED = Path(__file__).with_name("stored")


def test_a_run_of_format_1():
    board = leafboard.Result.read(STORED / "run-1").leaderboard
    assert board["candidate"].tolist() == ["lda"]
    assert board["ccr"][0] == pytest.approx(0.51937984)


def test_a_run_of_format_2():
    result = leafboard.Result.read(STORED / "run-2")
    assert [len(p.axis) for p in result.standings[0].truth.spectra.values()] == [200, 26]
    assert len(result.figure("importance").axes[0].patches) == 24


def test_a_baseline_of_format_1():
    leafboard.assert_accuracy_holds(STORED / "baseline-1.json")


def test_a_baseline_of_format_1_keeps_its_shuffled_folds():
    """Today these rows would be held out in runs, where the same models score about 50%."""
    leafboard.assert_accuracy_holds(STORED / "baseline-1-ungrouped.json")
