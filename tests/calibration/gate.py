"""How often the gate is right, on real models: `python tests/calibration/gate.py`.

It records a baseline on indian-pines, and judges it on seeds that it has not seen: as they are,
and with right predictions spoilt at the rate that makes the drop it claims to detect.
"""

import tempfile
from pathlib import Path

import numpy as np

import leafboard
from leafboard.gate.check import Movement, held_rows
from leafboard.gate.hold import from_run, measured
from leafboard.gate.replay import candidate_of, datasets_of, replay
from leafboard.study import Options

SEEDS = range(100, 140)
SETTINGS = {"cnn1": {"epochs": 5, "patience": None}}


def fails(figures, values):
    movements = map(Movement, figures, values)
    return any(movement.beyond_tolerance and movement.change < 0 for movement in movements)


def calibrate(group, folder):
    models = ["lda", "pls-da", "cnn1"]
    leafboard.compare(
        "indian-pines", group=group, models=models, settings=SETTINGS, folds=3, out=folder
    )
    baseline = from_run(folder, 20, None, Options())
    (data,), rows, rng = datasets_of(baseline), held_rows(baseline), np.random.default_rng(0)
    alarms = np.zeros(len(SEEDS), dtype=bool)
    for (_, name), row in rows.items():
        candidate = candidate_of(name, baseline.models[name])
        runs = [
            measured(o) for o in replay(baseline, [(data, candidate, s) for s in SEEDS], Options())
        ]
        alarms |= [fails(row.figures, values) for _, values, _ in runs]
        ccr, caught = row.figures[0], 0
        for _, values, tests in runs:
            hits = np.rint(values * tests).astype(int)[1:]
            spoilt = rng.multivariate_hypergeometric(hits, round(ccr.detects(20) * ccr.tests))
            caught += fails(row.figures, np.r_[np.sum(hits - spoilt), hits - spoilt] / tests)
        print(
            f"{name}: held {ccr.value:.1%}, spread {100 * ccr.spread:.1f}, "
            f"detects {100 * ccr.detects(20):.1f} points, caught {caught} of {len(SEEDS)}"
        )
    print(f"--group {group}: false alarms {alarms.sum()} of {len(SEEDS)}")


if __name__ == "__main__":
    for group in ("group", "none"):
        with tempfile.TemporaryDirectory() as folder:
            calibrate(group, Path(folder))
