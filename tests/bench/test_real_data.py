import pytest

import leafboard


def test_reference_accuracy_on_the_given_folds(shared):
    files = [shared / "spectra" / f"{name}.csv" for name in ("myrtle_rust", "milkweed_stress")]
    board = leafboard.compare(files, models=["lda", "svm"], tune=False).leaderboard
    ccr = board.set_index(["dataset", "candidate"])["ccr"]
    assert ccr["myrtle_rust", "lda"] == pytest.approx(0.9971, abs=5e-5)
    assert ccr["milkweed_stress", "svm"] == pytest.approx(0.892, abs=1e-3)


def test_data_with_awkward_validation_sets_runs_and_says_so(shared):
    files = [shared / "spectra" / f"{name}.csv" for name in ("maine_tree_species", "ucr_beef")]
    settings = {"all": {"epochs": 1, "evaluations": 1}}
    board = leafboard.compare(
        files, models=["cnn1", "ann-hs"], settings=settings, tune=False
    ).leaderboard
    assert set(board["status"]) == {"ok"}
    assert board["note"][:2].str.contains("validation took over 20%").all()
    assert board["note"][2:].str.contains("no usable validation set").all()
