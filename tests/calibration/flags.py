"""How often `predict` flags held-out real spectra, as they are and once spoiled.

python tests/calibration/flags.py ../shared/data/spectra/*.csv
"""

import sys
from contextlib import suppress

import numpy as np
import pandas as pd

from leafboard import fit
from leafboard_datasets import DataError, load

SPOILED = {
    "as measured": lambda X: X,
    "x 100": lambda X: X * 100,
    "/ 100": lambda X: X / 100,
    "absorbance": lambda X: -np.log10(np.maximum(np.abs(X), 1e-3)),
    "bands reversed": lambda X: X[:, ::-1],
    "x 2": lambda X: X * 2,
    "shifted 3 bands": lambda X: np.c_[X[:, 3:], X[:, [-1] * 3]],
}


def rates(path):
    data = load(path)
    flags, refused = {name: [] for name in SPOILED}, []
    for part in sorted(set(data.split) - {"train"}):
        held = data.split == part
        groups = None if data.groups is None else data.groups[~held]
        model = fit(data.X[~held], data.labels[~held], groups=groups, model="lda", progress=False)
        for name, spoil in SPOILED.items():
            flags[name] += list(model.predict(spoil(data.X[held]), scale=1, progress=False)["far"])
        for factor in (100, 0.01):
            refused.append(True)
            with suppress(DataError):
                model.predict(data.X[held] * factor, progress=False)
                refused[-1] = False
    shares = {name: 100 * np.mean(far) for name, far in flags.items()}
    return {"rows": len(flags["x 2"]), **shares, "units refused": 100 * np.mean(refused)}


if __name__ == "__main__":
    table = pd.DataFrame({path.rpartition("/")[2]: rates(path) for path in sys.argv[1:]}).T
    table.loc["all"] = [table["rows"].sum(), *np.average(table.iloc[:, 1:], 0, table["rows"])]
    print(table.round(1).to_string())
