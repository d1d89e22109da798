"""How often the intervals and tests are right, on simulated predictions.

`python tests/calibration/verdicts.py` prints the tables of docs/statistics.md.
"""

import numpy as np
from scipy import stats

from leafboard.core.record import Record
from leafboard.core.run import Truth
from leafboard.score.outcome import Outcome
from leafboard.score.standings import Standings

CLASSES = 3


def simulate(rng, groups, accuracies, correlation=0.3, metric="ccr"):
    """Standings of models with known accuracies on new groups.

    Group sizes are log-normal, with a median of 15. A test is right when a normal variable is
    below the model's threshold. `correlation` of its variance belongs to the group; and of both
    the group's and the sample's part, half is shared by all models.
    """
    sizes = np.maximum(rng.lognormal(np.log(15), 0.7, groups).round().astype(int), 1)
    group = np.repeat(np.arange(groups), sizes)
    y, rows = group % CLASSES, np.arange(len(group))

    def noise():
        of_group = np.sqrt(correlation) * rng.normal(size=groups)[group]
        return of_group + np.sqrt(1 - correlation) * rng.normal(size=len(group))

    facts = {"name": "simulated", "classes": dict.fromkeys("abc")}
    truth, shared, found = Truth(facts, y, rows, group, group, {(1, 1): rows}), noise(), []
    for index, accuracy in enumerate(accuracies):
        right = (shared + noise()) / np.sqrt(2) < stats.norm.ppf(accuracy)
        predicted = np.where(right, y, (y + rng.integers(1, CLASSES, len(y))) % CLASSES)
        record = Record("ok", predicted=predicted, scores=np.eye(CLASSES)[predicted])
        found.append(Outcome({"candidate": f"m{index}"}, truth, {(1, 1): record}))
    return Standings(truth, found, metric, int(rng.integers(2**31)))


def coverage(groups, accuracy, correlation, runs):
    """For some metrics, the share of intervals that hold the truth, and their mean width."""
    rng = np.random.default_rng(0)
    # With equal classes and even errors, recall and F-score equal the accuracy.
    specificity = 1 - (1 - accuracy) / (CLASSES - 1)
    truths = {"ccr": accuracy, "recall": accuracy, "f_score": accuracy}
    truths["auc"] = (accuracy + specificity) / 2
    found = [simulate(rng, groups, [accuracy], correlation).intervals("m0") for _ in range(runs)]
    results = {}
    for metric, truth in truths.items():
        low, high = np.array([intervals[metric] for intervals in found]).T
        results[metric] = np.mean((low <= truth) & (truth <= high)), np.mean(high - low)
    return results


def rejections(groups, accuracies, runs, metric="ccr"):
    """The share of runs in which any pair is declared different."""
    rng = np.random.default_rng(0)
    each = (simulate(rng, groups, accuracies, metric=metric).pairs.values() for _ in range(runs))
    return np.mean([any(pair.p_value <= 0.05 for pair in pairs) for pairs in each])


def false_claims(groups, runs, metric="ccr"):
    """The share of runs in which any of three models that guess is said to beat chance."""
    rng = np.random.default_rng(0)
    each = (simulate(rng, groups, [1 / CLASSES] * 3, 0.6, metric) for _ in range(runs))
    return np.mean([bool(found.beat_chance) for found in each])


def optimism(groups, models, runs, accuracy=0.8):
    """How far the winner of equal models is above the truth: as it scored, and corrected."""
    rng = np.random.default_rng(0)
    each = [simulate(rng, groups, [accuracy] * models) for _ in range(runs)]
    winners = [max(scores["ccr"] for scores in found.scores.values()) for found in each]
    return np.mean(winners) - accuracy, np.mean([found.corrected for found in each]) - accuracy


if __name__ == "__main__":
    for groups in (10, 20, 40):
        for accuracy in (0.7, 0.9, 0.98):
            for correlation in (0.1, 0.3, 0.6):
                found = coverage(groups, accuracy, correlation, 1000)
                cells = [f"{m} {c:.1%} ({100 * width:.1f})" for m, (c, width) in found.items()]
                print("coverage (width):", groups, accuracy, correlation, *cells, sep="  ")
        for models in (2, 11, 30):
            print(
                f"{groups} groups, {models} models:",
                f"false difference {rejections(groups, [0.8] * models, 1000):.1%},",
                f"5 points found {rejections(groups, [0.85] + [0.8] * (models - 1), 300):.0%}",
            )
    for groups in (4, 6, 12, 40):
        rates = [f"{m} {false_claims(groups, 1000, m):.1%}" for m in ("ccr", "f_score", "auc")]
        print(f"{groups} groups, no signal, said to beat chance:", *rates, sep="  ")
    for groups in (100, 200):
        print(f"{groups} groups: 5 points found {rejections(groups, [0.85, 0.8], 300):.0%}")
    print(
        "optimism of 11 models on 20 groups: {:+.1%}, corrected {:+.1%}".format(
            *optimism(20, 11, 500)
        )
    )
