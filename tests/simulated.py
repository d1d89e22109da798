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


def replicates(plants=24, scans=5, bands=30, classes=2, effect=0.0, seed=0):
    """A table of plants that differ far more than their scans, in order; and each row's plant."""
    rng, plant = np.random.default_rng(seed), np.arange(plants * scans) // scans
    waves = np.cos(np.outer(np.arange(1, 9), np.linspace(0, np.pi, bands)))
    own = rng.normal(size=(plants, 8))[plant] + 0.3 * rng.normal(size=(len(plant), 8))
    own[:, 0] += effect * (plant % classes)
    X = 0.4 + 0.01 * own @ waves + 0.004 * rng.normal(size=(len(plant), bands))
    frame = pd.DataFrame(X, columns=[str(400 + 10 * band) for band in range(bands)])
    frame.insert(0, "label", CLASSES[plant % classes])
    return frame, plant


def same_division(one, other):
    """Whether two lists of names divide the rows alike."""
    return one is not None and np.array_equal(
        *(pd.factorize(np.asarray(v))[0] for v in (one, other))
    )
