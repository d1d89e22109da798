"""Small simulated spectra and photographs for tests."""

import numpy as np
import pandas as pd
from PIL import Image

CLASSES = np.array(["healthy", "rust", "wilt"])


def spectra(rows=240, bands=32, classes=3, per_group=4, effect=3.0, seed=0):
    """X, labels and groups. Each class has a bump of its own; each group has one class."""
    rng = np.random.default_rng(seed)
    group = np.arange(rows) // per_group
    y = group % classes
    position = np.linspace(0, 1, bands)
    bumps = np.exp(-(((position - (y[:, None] + 0.5) / classes) / 0.1) ** 2))
    X = 0.3 + 0.01 * (effect * bumps + rng.normal(size=(rows, bands)))
    return X, CLASSES[y], np.char.add("plant", group.astype(str))


def table(**options):
    X, y, groups = spectra(**options)
    bands = pd.DataFrame(X, columns=[str(400 + 10 * band) for band in range(X.shape[1])])
    return pd.concat([pd.DataFrame({"label": y, "group": groups}), bands], axis=1)


def picture(label, rng, side=64):
    """RGB bytes of a simulated leaf: blotchy, and tinted by its class."""
    blotches = np.kron(rng.integers(90, size=(side // 4, side // 4, 1)), np.ones((4, 4, 3)))
    return (blotches + 40 + 110 * (np.arange(3) == list(CLASSES).index(label))).astype(np.uint8)


def photographs(folder, per_class=6, seed=0):
    """Fill a folder with a folder of simulated pictures for each class."""
    rng = np.random.default_rng(seed)
    for label in CLASSES:
        (folder / label).mkdir(parents=True)
        for number in range(per_class):
            Image.fromarray(picture(label, rng)).save(folder / label / f"{number}.png")
    return folder
