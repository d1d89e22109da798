"""How noisy each band of some spectra is."""

import numpy as np

from leafboard_datasets import Floats


def band_noise(centred: Floats, spread: Floats) -> Floats:
    """What a band's two neighbours do not predict of centred values (rows, three bands or more).

    No band counts as far quieter than the others, or than its own `spread` (bands,).
    """
    noise = np.pad(np.abs(np.diff(centred, 2)).mean(axis=0), 1, "edge")
    return np.asarray(np.maximum(noise, np.maximum(0.05 * np.median(noise), 1e-4 * spread)))
