"""How near the default folds come to folds by group, once the groups are hidden.

`python tests/calibration/units.py ../shared/data/spectra/*.csv` prints the table of docs/audit.md.
"""

import sys

import numpy as np

import leafboard
from leafboard_datasets import load

MODELS = ["knn", "lda", "pls-da"]


def score(dataset, groups):
    """The models' mean CCR in percent, over three repeats of five folds, and the groups used."""
    X, y = dataset.X, dataset.labels
    result = leafboard.compare(
        X, y, groups=groups, models=MODELS, repeats=3, tune=False, progress=False
    )
    return 100 * result.leaderboard["ccr"].mean(), result.standings[0].truth.facts["groups"]


if __name__ == "__main__":
    gaps = []
    for source in ["indian-pines", *sys.argv[1:]]:
        dataset = load(source, split="none")
        if dataset.groups is None:
            continue
        (grouped, groups), (default, runs) = score(dataset, dataset.groups), score(dataset, None)
        shuffled = score(dataset, "none")[0]
        gaps.append([default - grouped, shuffled - grouped])
        print(
            f"{dataset.name}: {groups} groups {grouped:.1f}; {runs} runs {gaps[-1][0]:+.1f};",
            f"shuffled {gaps[-1][1]:+.1f}",
            flush=True,
        )
    print("mean gap: runs {:+.1f}, shuffled {:+.1f}".format(*np.mean(gaps, axis=0)))
    print("mean size of the gap: runs {:.1f}, shuffled {:.1f}".format(*np.abs(gaps).mean(axis=0)))
