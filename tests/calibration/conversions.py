"""Whether `predict` goes on only where converting the bands is harmless.

    python tests/calibration/conversions.py ../shared/data/user-files/milkweed_2001_bands.csv.gz

The file has spectra at 1 nm. Models are fitted on two thirds of them at 5 nm, and given the other
third on other bands or with gaps. Agreement is with their answers on the original bands.
`--without-probes` treats them as files that hold none.
"""

import sys

import numpy as np
import pandas as pd

from leafboard import Model, fit
from leafboard.predict import conversion
from leafboard_datasets import DataError, load

MODELS = [
    *((name, None) for name in ("pls-da", "auto", "lda", "svm", "knn", "random-forest")),
    ("pls-da", "snv,d1"),
    ("svm", "smooth:21"),
]
ORIGINAL = slice(20, 1981, 5)


def cases(fine, rng):
    for name, (start, step) in {
        "10 nm": (0, 10),
        "2 nm off": (2, 5),
        "1 nm off": (1, 5),
        "2 nm steps": (0, 2),
        "3 nm steps": (0, 3),
    }.items():
        yield name, fine.iloc[:, start::step]
    original = fine.iloc[:, ORIGINAL]
    bands, most = np.arange(original.shape[1]), np.arange(len(fine))[:, None] > 0
    for name, start, width in [
        ("at the red edge", 54, 12),
        ("at 1400 nm", 186, 25),
        ("of one band", 27, 1),
        ("anywhere", rng.integers(370, size=(len(fine), 1)), 20),
    ]:
        yield f"gap {name}", original.mask(most & (start <= bands) & (bands < start + width))
    yield "gaps scattered", original.mask(rng.random(original.shape) < 0.03)


def agreement(model, data, expected):
    """The share of rows that get a class, and the share of those that agree."""
    try:
        predicted = model.predict(data, progress=False)["predicted"]
    except DataError:
        return 0, np.nan
    given = predicted.notna().to_numpy()
    return given.mean(), np.mean(predicted[given] == expected[given]) if given.any() else np.nan


if __name__ == "__main__":
    dataset, rng = load(sys.argv[1], split="none"), np.random.default_rng(0)
    fine, new = pd.DataFrame(dataset.X, columns=dataset.axis), rng.random(len(dataset.X)) < 1 / 3
    old, y = fine[~new].iloc[:, ORIGINAL], dataset.labels
    for name, chain in MODELS:
        options = {"model": name, "preprocess": chain, "progress": False}
        model = fit(old, y[~new], **options)
        if "--without-probes" in sys.argv:
            model = Model(model._trained._replace(probes=None))
        expected = model.predict(fine[new].iloc[:, ORIGINAL], progress=False)["predicted"]
        print(f"{name} after {chain}: CCR {np.mean(expected == y[new]):.1%}")
        for case, data in cases(fine[new], rng):
            given, agrees = agreement(model, data, expected)
            line = f"  {case:20} classified {given:4.0%}, agreeing {agrees:6.1%}"
            if not given and "gap" not in case:
                limit, conversion._MOST_CHANGED = conversion._MOST_CHANGED, 1
                line += f"; unchecked {agreement(model, data, expected)[1]:.1%}"
                conversion._MOST_CHANGED = limit
                again = fit(old, y[~new], bands_of=data, **options).predict(data, progress=False)
                line += f"; with bands_of, CCR {np.mean(again['predicted'] == y[new]):.1%}"
            print(line)
