import numpy as np
import pytest
from scipy import stats

from calibration.verdicts import coverage, optimism, rejections, simulate
from leafboard.score import across, standings
from leafboard.score.intervals import ccr_interval
from leafboard.score.paired import compare_pairs, contributions
from leafboard.score.sums import hits_in


@pytest.fixture(autouse=True)
def _fewer_resamples(monkeypatch):
    monkeypatch.setattr("leafboard.score.intervals.RESAMPLES", 500)


@pytest.mark.parametrize("right", [0, 37, 50])
def test_without_groups_the_interval_is_clopper_and_pearsons(right):
    ours = ccr_interval((np.arange(50) < right).astype(float), np.ones(50), 50)
    assert ours == pytest.approx(tuple(stats.binomtest(right, 50).proportion_ci()), abs=0.002)


def test_a_perfect_score_is_as_sure_as_its_groups_make_it():
    low, high = ccr_interval(np.full(10, 100.0), np.full(10, 100.0), 1000)
    assert high == 1
    assert 0.6 < low < stats.binomtest(10, 10).proportion_ci().low


def test_repeats_add_no_certainty():
    hits, tests = np.array([3.0, 9, 4, 8, 1, 7]), np.array([5.0, 9, 8, 9, 4, 7])
    assert ccr_interval(5 * hits, 5 * tests, 42) == pytest.approx(ccr_interval(hits, tests, 42))


@pytest.mark.parametrize("groups", [20, 40])
@pytest.mark.parametrize("accuracy", [0.7, 0.9, 0.98])
def test_intervals_cover_the_accuracy_on_new_groups(groups, accuracy):
    for covered, width in coverage(groups, accuracy, 0.3, runs=200).values():
        assert covered >= 0.92
        assert width < 0.35


@pytest.mark.parametrize(
    ("models", "metric"), [(2, "ccr"), (11, "ccr"), (30, "ccr"), (5, "f_score")]
)
def test_equal_models_are_seldom_told_apart(models, metric):
    assert rejections(20, [0.8] * models, runs=200, metric=metric) <= 0.08


def test_a_real_gap_is_found():
    assert rejections(40, [0.9, 0.75], runs=50) > 0.9


def test_the_winners_optimism_is_removed():
    as_scored, corrected = optimism(20, 11, runs=60)
    assert as_scored > 0.03
    assert abs(corrected) < 0.015


def test_two_models_on_rows_get_mcnemars_test():
    parts = np.repeat([[1, 0, 1], [0, 1, 1]], [18, 7, 75], axis=1) / 100
    found = compare_pairs(parts, np.array([[0, 1]]), np.ones(100), 100, np.random.default_rng(0))
    assert found.estimate == pytest.approx(0.11)
    assert found.p_value == pytest.approx(stats.binomtest(18, 25).pvalue, abs=0.01)


@pytest.mark.parametrize("seed", range(10))
def test_an_interval_of_a_difference_excludes_zero_when_the_test_rejects(seed):
    found = simulate(np.random.default_rng(seed), 30, [0.9, 0.85, 0.8, 0.7])
    for pair in found.pairs.values():
        assert pair.low < pair.estimate < pair.high
        assert (pair.low > 0) == (pair.p_value <= 0.05)
    sums = found.sums["m0"]
    share = hits_in(sums) / len(found.truth.y)
    np.testing.assert_allclose(contributions(sums, "ccr"), share, atol=1e-8)


def test_five_groups_are_too_few():
    found = simulate(np.random.default_rng(0), 5, [0.99, 0.4])
    assert np.isnan(found.pairs["m0", "m1"].p_value)
    assert found.beat_chance == []
    assert found.tied == ["m0", "m1"]


def test_merging_many_groups_into_blocks_changes_little(monkeypatch):
    whole = simulate(np.random.default_rng(0), 900, [0.8]).intervals("m0")
    monkeypatch.setattr(standings, "_MOST_BLOCKS", 300)
    merged = simulate(np.random.default_rng(0), 900, [0.8]).intervals("m0")
    for metric in ("ccr", "recall", "auc"):
        assert merged[metric] == pytest.approx(whole[metric], abs=0.003)


def test_several_datasets_get_friedman_and_holm_corrected_wilcoxon_tests():
    rng = np.random.default_rng(0)
    datasets = [simulate(rng, 30, [0.95, 0.7, 0.69]) for _ in range(8)]
    scores = np.array([[found.scores[f"m{i}"]["ccr"] for found in datasets] for i in range(3)])
    table = across.summary(datasets).set_index("candidate")
    assert table.loc["m0", "mean_rank"] == 1
    assert table.loc["m0", "friedman_p"] == pytest.approx(stats.friedmanchisquare(*scores).pvalue)
    assert table.loc["m0", "p_vs_m1"] == pytest.approx(3 * 2 / 2**8)
    assert table.loc["m1", "p_vs_m2"] == pytest.approx(stats.wilcoxon(*scores[1:]).pvalue)
    assert set(table["note"]) == {""}
    assert "for any pairwise test" in across.summary(datasets[:6])["note"][0]
    assert "too few datasets for any test" in across.summary(datasets[:2])["note"][0]
