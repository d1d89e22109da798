"""How often the gate is right, on real models: `python tests/calibration/gate.py`.

It trains each model on 60 seeds. Many times over, 20 of them make a baseline and the other 40 are
checked: as they are, and with right predictions spoilt to make the drop that it claims to detect.
"""

import numpy as np

from leafboard.core.run import Run
from leafboard.core.study import Options, Study
from leafboard.execute.trials import finished_trials
from leafboard.gate import tolerance
from leafboard.gate.measure import measured
from leafboard.plan.manifest import planned_run
from leafboard.plan.planning import assemble_plan, make_plan
from leafboard.score.outcome import outcomes

MODELS, SEEDS, HELD, BASELINES = ["lda", "pls-da", "cnn1"], 60, 20, 200


def figures(group):
    """CCR and the recalls (models, seeds, figures) on fixed folds, and each figure's tests."""
    settings = {"cnn1": {"epochs": 5, "patience": None}}
    study = {"models": MODELS, "settings": settings, "folds": 3, "tune": False}
    plan = make_plan(Study.of(data="indian-pines", group=group, **study))
    studies = [plan.study.model_copy(update={"seed": seed}) for seed in range(SEEDS)]
    plans = [assemble_plan(study, plan.datasets, plan.candidates) for study in studies]
    trials = [trial for each in plans for trial in each.trials]
    records = {trial.key: record for trial, record in finished_trials(trials, Options())}
    runs = [Run(run.manifest, run.truths, records) for run in map(planned_run, plans)]
    each = (outcomes(run, *run.truths.values()) for run in runs)
    found = np.array([[[*measured(one, "ccr").values()] for one in seed] for seed in each])
    return found[..., 0].swapaxes(0, 1), found[0, 0, :, 1].astype(int)


def judge(runs, tests, rng):
    """One baseline's share of false alarms; and for each model its claim, and the share caught."""
    order = rng.permutation(SEEDS)
    alarms, claims, caught = np.zeros(SEEDS - HELD, dtype=bool), [], []
    varying = sum(tolerance.spreads(each).any() for each in runs)
    for held, new in zip(runs[:, order[:HELD]], runs[:, order[HELD:]], strict=True):
        limits = tolerance.tolerances(held, tests, varying)
        alarms |= (held.mean(axis=0) - new > limits).any(axis=1)
        claims.append(tolerance.detectable(limits[0], tolerance.spreads(held)[0], HELD, tests[0]))
        hits = np.rint(new * tests).astype(int)[:, 1:]
        left = hits - [
            rng.multivariate_hypergeometric(h, round(claims[-1] * tests[0])) for h in hits
        ]
        spoilt = np.c_[left.sum(axis=1), left] / tests
        caught.append((held.mean(axis=0) - spoilt > limits).any(axis=1).mean())
    return alarms.mean(), claims, caught


def report(runs, tests):
    rng = np.random.default_rng(0)
    alarms, claims, caught = map(
        np.array, zip(*(judge(runs, tests, rng) for _ in range(BASELINES)), strict=True)
    )
    kept = np.mean(alarms <= 0.05)
    print(f"false alarms {alarms.mean():.1%}; at most 5% for {kept:.0%} of baselines")
    for name, ccr, claim, rate in zip(MODELS, runs[..., 0], claims.T, caught.T, strict=True):
        spread, claim = 100 * ccr.std(ddof=1), 100 * claim.mean()
        print(f"{name}: spread {spread:.1f}, detects {claim:.1f}, caught {rate.mean():.1%}")


if __name__ == "__main__":
    for group in ("group", "none"):
        print(f"--group {group}")
        report(*figures(group))
