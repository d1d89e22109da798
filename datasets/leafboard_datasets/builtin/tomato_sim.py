"""Simulated tomato leaves, in the shape of the data of Benmouna et al. It is not a leaf model.

It is for timing, tests and trying studies out, and backs no claim about accuracy.
"""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

PLANTS, DAYS, LEAVES, PATCHES = 20, 4, 400, 1625
AXIS = np.linspace(400, 1100, 327).round(1)


def simulate() -> pd.DataFrame:
    """Reflectance of each patch, with its day as `label`, its plant as `group`, and its `leaf`."""
    # NumPy keeps this generator's stream fixed, so the fingerprint is the same in every release.
    rng = np.random.RandomState(2022)
    extra = rng.choice(LEAVES, PATCHES - 4 * LEAVES, replace=False)
    leaf = np.sort(np.r_[np.repeat(np.arange(LEAVES), 4), extra])
    plant, day = leaf % PLANTS, leaf // (LEAVES // DAYS)

    def amount(per_day: float, spread: float) -> NDArray[np.float64]:
        """A log-normal trait that drifts with the day and varies by plant, leaf and patch."""
        effects = rng.normal(size=PLANTS)[plant] + rng.normal(size=LEAVES)[leaf]
        trait = per_day * day + spread * (effects + 0.5 * rng.normal(size=PATCHES))
        return np.asarray(np.exp(trait))[:, None]

    absorption = (
        amount(0.06, 0.04) * (2.6 * _peak(435, 35) + 2.4 * _peak(672, 24) + 1.2 * _peak(590, 75))
        + amount(0.09, 0.05) * (1.0 * _peak(465, 22) + 0.7 * _peak(645, 18))  # Chlorophyll b.
        + amount(-0.05, 0.05) * 1.3 * _peak(490, 22)  # Carotenoids.
        + amount(-0.03, 0.04) * (0.09 * _peak(970, 32) + 0.12 * _peak(1190, 70))  # Water.
    )
    reflectance = 0.03 + 0.48 * amount(0.0, 0.03) * np.exp(-absorption)
    gain, offset, tilt = rng.normal([1, 0, 0], [0.06, 0.004, 0.01], (PATCHES, 3)).T[..., None]
    scattered = gain * reflectance * (1 + tilt * np.linspace(-1, 1, len(AXIS))) + offset
    # The sensor is noisier at both ends of its range.
    noise = (0.002 + 0.006 * np.linspace(-1, 1, len(AXIS)) ** 8) * rng.normal(size=scattered.shape)
    names = {
        "label": [f"day{d}" for d in day],
        "group": [f"plant{p + 1}" for p in plant],
        "leaf": [f"leaf{n + 1}" for n in leaf],
    }
    return pd.DataFrame((scattered + noise).round(4) + 0.0, columns=AXIS).assign(**names)


def _peak(centre: float, width: float) -> NDArray[np.float64]:
    peak: NDArray[np.float64] = np.exp(-0.5 * ((AXIS - centre) / width) ** 2)
    return peak
