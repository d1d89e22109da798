import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from scipy.signal import savgol_filter
from scipy.stats import zscore
from sklearn.preprocessing import normalize
from sklearn.utils.estimator_checks import parametrize_with_checks

from leafboard_classifiers import ModelError, Whiten
from leafboard_classifiers.preprocessing.chain import STEPS, apply_chain, fit_chain, parse_chain
from leafboard_datasets import load
from simulated import spectra

LEAVES = load("tomato-sim")
X, AXIS = LEAVES.X[:40], LEAVES.axis
# Whitening needs labels, and knows no axis.
EVERY_STEP = [name.replace("range", "range:500:900") for name in STEPS if "whiten" not in name]


def processed(chain, X=X, axis=AXIS):
    return fit_chain(parse_chain(chain), X, None, axis)[1]


@parametrize_with_checks(
    parse_chain("snv,msc,detrend,smooth,range:0:9,bin,normalise,whiten,whiten-noise")
)
def test_estimator_check(estimator, check):
    check(estimator)


@pytest.mark.parametrize("derivative", [0, 1, 2])
def test_savitzky_golay_equals_scipys_on_an_even_axis(derivative):
    ours = processed(f"{['smooth', 'd1', 'd2'][derivative]}:9:3", axis=2.5 * np.arange(327))
    np.testing.assert_allclose(ours, savgol_filter(X, 9, 3, derivative, 2.5), atol=1e-12)


def test_derivatives_are_true_on_an_uneven_axis():
    axis = np.geomspace(400, 2500, 80)
    np.testing.assert_allclose(processed("d1", axis[None] ** 2, axis), [2 * axis])
    np.testing.assert_allclose(processed("d2", axis[None] ** 2, axis), 2)


@pytest.mark.parametrize("chain", [*EVERY_STEP, "paper"])
def test_the_order_of_the_bands_does_not_matter(chain):
    for order in (np.arange(327)[::-1], np.random.default_rng(0).permutation(327)):
        np.testing.assert_allclose(processed(chain, X[:, order], AXIS[order]), processed(chain))


@pytest.mark.parametrize("chain", ["smooth", "d1", "d2", "detrend", "bin:4"])
def test_nothing_reaches_across_a_gap(chain):
    parts = [np.arange(101), np.arange(150, 153), np.arange(200, 327)]
    kept = np.concatenate(parts)
    apart = np.hstack([processed(chain, X[:, part], AXIS[part]) for part in parts])
    np.testing.assert_allclose(processed(chain, X[:, kept], AXIS[kept]), apart, atol=1e-12)


def test_each_step_gets_the_axis_that_the_last_one_left():
    axis = np.arange(400.0, 500)
    steps, slopes = fit_chain(parse_chain("bin:5,range:490-420,d1:5"), 3 * axis[None], None, axis)
    assert steps[-1].axis_.tolist() == list(range(422, 490, 5))
    np.testing.assert_allclose(slopes, 3)


def test_absorbance_is_the_same_from_percent_and_finite_with_noise():
    noisy = X.copy()
    noisy[0, :3] = 0, -0.01, 0.1
    assert processed("absorbance", noisy)[0, :3].tolist() == [3, 3, 1]
    for chain in ("absorbance", "paper"):
        np.testing.assert_allclose(
            processed(chain, 100 * noisy), processed(chain, noisy), atol=1e-9
        )


@pytest.mark.parametrize(("values", "reason"), [(X - X.mean(), "0 or less"), (1e4 * X, "exceed")])
def test_what_cannot_be_reflectance_is_refused(values, reason):
    with pytest.raises(ValueError, match=f"absorbance needs reflectance.*{reason}"):
        processed("absorbance", values)


def test_log_takes_any_unit_and_refuses_what_is_often_negative():
    np.testing.assert_allclose(processed("log", 4000 * X), np.log(X / np.quantile(X, 0.9)))
    with pytest.raises(ValueError, match="log needs positive values"):
        processed("log", X - X.mean())


def test_normalising_keeps_the_direction_and_leaves_zeros():
    values = np.r_[X, np.zeros((1, 327))]
    np.testing.assert_allclose(processed("normalise", values), normalize(values) * 327**0.5)


@pytest.mark.parametrize("rows", [240, 18])
def test_whitening_is_the_inverse_root_of_the_covariance_within_classes(rows):
    values, y, _ = spectra(rows)
    Z = zscore(values)
    residuals = Z - [Z[y == label].mean(axis=0) for label in y]
    root = fractional_matrix_power(residuals.T @ residuals / rows + 0.01 * np.eye(32), -0.5)
    expected = Z @ root / (Z @ root).std()
    np.testing.assert_allclose(Whiten().fit_transform(values, y), expected, atol=1e-8)


def test_whitening_by_noise_holds_noisy_bands_back():
    rng, y = np.random.default_rng(0), np.arange(400) % 2
    noise = rng.normal(size=(400, 40)) * np.repeat([0.01, 0.1], 20)
    values = rng.normal(size=(400, 1)) + noise
    plain, by_noise = (Whiten(1, each).fit(values, y).scale_ for each in (False, True))
    assert plain[30] / plain[10] == pytest.approx(1, abs=0.05)
    assert by_noise[30] / by_noise[10] == pytest.approx(10, rel=0.15)


@pytest.mark.parametrize("name", ["snv", "msc"])
def test_scatter_is_removed_and_a_flat_spectrum_stays_finite(name):
    steps, clean = fit_chain(parse_chain(name), X, None, AXIS)
    np.testing.assert_allclose(apply_chain(steps, 1.3 * X + 0.2), clean, atol=1e-9)
    assert np.isfinite(apply_chain(steps, np.zeros((1, 327)))).all()


def test_detrending_removes_a_broad_baseline_and_keeps_a_narrow_peak():
    peak = np.exp(-(((AXIS - 700) / 5) ** 2))
    left = processed("detrend", np.array([AXIS / 300, AXIS / 300 + peak]))
    np.testing.assert_allclose(left[0], 0, atol=0.05)
    assert left[1].max() > 0.75


@pytest.mark.parametrize(
    ("chain", "message"),
    [
        ("svn", '"snv"'),
        ("smooth:4", "must be odd"),
        ("range:4", "START:END"),
        ("bin:x", "numbers"),
        ("auto,snv", "last step"),
    ],
)
def test_a_bad_chain_says_how_to_write_it(chain, message):
    with pytest.raises(ModelError, match=message):
        parse_chain(chain)
