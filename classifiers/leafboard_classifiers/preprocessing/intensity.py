"""Steps that change a spectrum's level and scale: absorbance, the logarithm, SNV and the like."""

import numpy as np
from chemotools.scatter import MultiplicativeScatterCorrection, StandardNormalVariate

from leafboard_classifiers.preprocessing.step import Step
from leafboard_datasets import Floats, Mask

_DARKEST = 0.001
_BRIGHTEST = 2
_MOST_NOISE = 0.1


class Absorbance(Step):
    """`log10(1 / R)` of reflectance R, in fractions or in percent.

    Reflectance below 0.001 is noise, and counts as 0.001.
    """

    def _learn(self, X: Floats) -> None:
        bright = _bright_level(X, "absorbance needs reflectance")
        if bright > 100 * _BRIGHTEST:
            raise ValueError(
                "absorbance needs reflectance in fractions or percent, but a tenth of the values "
                f"exceed {bright:.0f}"
            )
        self.white_ = 100 if bright > _BRIGHTEST else 1

    def _apply(self, X: Floats) -> Floats:
        absorbance: Floats = -np.log10(np.maximum(X / self.white_, _DARKEST))
        return absorbance


class Log(Step):
    """The natural logarithm of positive values in any unit, such as a sensor's counts.

    A value below a thousandth of the training rows' bright level is noise, and counts as that.
    """

    def _learn(self, X: Floats) -> None:
        self.bright_ = _bright_level(X, "log needs positive values")

    def _apply(self, X: Floats) -> Floats:
        logarithms: Floats = np.log(np.maximum(X / self.bright_, _DARKEST))
        return logarithms


class SNV(Step):
    """Standard normal variate: each spectrum gets a mean of 0 and a spread of 1."""

    def _apply(self, X: Floats) -> Floats:
        shaped, result = _shaped(X), np.zeros_like(X)
        if shaped.any():
            result[shaped] = StandardNormalVariate().fit_transform(X[shaped])
        return result


class Normalise(Step):
    """Vector normalisation: each spectrum is divided by its root mean square."""

    def _apply(self, X: Floats) -> Floats:
        return normalised(X, X.shape[1])


class MSC(Step):
    """Multiplicative scatter correction: each spectrum is fitted to the training rows' mean."""

    def _learn(self, X: Floats) -> None:
        self.reference_ = X.mean(axis=0)
        if not np.ptp(self.reference_):
            raise ValueError(
                f"msc needs a mean spectrum that is not flat (n_features={X.shape[1]})"
            )

    def _apply(self, X: Floats) -> Floats:
        shaped = _shaped(X)
        if shaped.any():
            correction = MultiplicativeScatterCorrection(reference=self.reference_)
            X[shaped] = correction.fit_transform(X[shaped])
        return X


def normalised(X: Floats, bands: int) -> Floats:
    """Each row of X at the length that gives so many `bands` a mean square of 1. Zeros stay."""
    sizes = np.sqrt(np.einsum("ij,ij->i", X, X) / bands)
    return np.asarray(X * (1 / np.where(sizes > 0, sizes, 1))[:, None])


def has_logarithm(X: Floats) -> bool:
    """Whether values of 0 or less are rare enough to be noise."""
    return _dark_share(X) <= _MOST_NOISE


def _dark_share(X: Floats) -> float:
    live = X[:, X.any(axis=0)]
    return float(np.mean(live <= 0)) if live.size else 1


def _bright_level(X: Floats, need: str) -> float:
    """The value that a tenth exceed."""
    if not has_logarithm(X):
        raise ValueError(f"{need}, but {_dark_share(X):.0%} of the values are 0 or less")
    return float(np.quantile(X[:, X.any(axis=0)], 0.9))


def _shaped(X: Floats) -> Mask:
    """The rows that are not flat. A flat one has no scale to divide by."""
    shaped: Mask = np.ptp(X, axis=1) > 0
    return shaped
