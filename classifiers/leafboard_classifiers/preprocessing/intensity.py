"""Steps that change a spectrum's level and scale: absorbance, the logarithm, SNV and MSC."""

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


def _bright_level(X: Floats, need: str) -> float:
    """The value that a tenth exceed. Values that are often 0 or less have no logarithm."""
    live = X[:, X.any(axis=0)]
    dark, bright = (np.mean(live <= 0), np.quantile(live, 0.9)) if live.size else (1, 0)
    if dark > _MOST_NOISE:
        raise ValueError(f"{need}, but {dark:.0%} of the values are 0 or less")
    return float(bright)


def _shaped(X: Floats) -> Mask:
    """The rows that are not flat. A flat one has no scale to divide by."""
    shaped: Mask = np.ptp(X, axis=1) > 0
    return shaped
