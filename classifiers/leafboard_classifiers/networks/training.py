"""The training loop that every network shares."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np
from scipy.special import log_softmax

from leafboard_classifiers.arrays import Floats, Ints
from leafboard_classifiers.base import Rows
from leafboard_classifiers.networks.program import STEPS_AT_ONCE, Batches, Program, Weights


class Schedule(NamedTuple):
    """How long and how fast to train."""

    epochs: int
    batch_size: int
    learning_rate: float
    patience: int | None


@dataclass
class History:
    """Each epoch's figures, and the epoch (from 1) whose weights are kept."""

    training_loss: list[float] = field(default_factory=list)
    validation_loss: list[float] = field(default_factory=list)
    validation_error: list[float] = field(default_factory=list)
    best_epoch: int = 0

    def judge(self, logits: Floats, y: Ints) -> int:
        """Add an epoch's validation figures. Returns the epochs since either last improved."""
        self.validation_loss.append(-log_softmax(logits, axis=1)[np.arange(len(y)), y].mean())
        self.validation_error.append(np.mean(logits.argmax(axis=1) != y))
        self.best_epoch = int(np.lexsort((self.validation_loss, self.validation_error))[0]) + 1
        lowest_loss = int(np.argmin(self.validation_loss)) + 1
        return len(self.validation_loss) - max(self.best_epoch, lowest_loss)


def train(
    program: Program, rows: Rows, held: Rows | None, schedule: Schedule, rng: np.random.Generator
) -> tuple[Weights, History]:
    """Minimise cross-entropy with Adam.

    The best epoch has the fewest errors on the `held` rows, and among those the lowest loss.
    Training stops after `patience` epochs that improve neither. The loss alone would stop too
    soon: on new groups it rises with confidence while accuracy is still climbing. Without `held`
    rows the best epoch is the last.
    """
    rows = Rows(rows.X.astype(np.float32), rows.y.astype(np.int32))
    weights, moments = program.initial_weights(rng), program.initial_moments()
    best, history = weights, History(best_epoch=schedule.epochs)
    for epoch in range(1, schedule.epochs + 1):
        weights, moments, loss = _epoch(program, weights, moments, rows, schedule, rng)
        if not np.isfinite(loss):
            raise FloatingPointError(f"Training diverged in epoch {epoch}. Lower learning_rate.")
        history.training_loss.append(loss)
        idle = 0 if held is None else history.judge(program.logits(weights, held.X), held.y)
        if epoch == history.best_epoch:
            best = jax.tree.map(np.array, weights)
        if idle == schedule.patience:
            break
    return best, history


def _epoch(
    program: Program,
    weights: Weights,
    moments: Any,
    rows: Rows,
    schedule: Schedule,
    rng: np.random.Generator,
) -> tuple[Weights, Any, float]:
    count, size = len(rows.y), schedule.batch_size
    steps, rate = program.steps(size), np.float32(schedule.learning_rate)
    order = np.pad(rng.permutation(count), (0, -count % (size * STEPS_AT_ONCE)))
    real, shape = np.arange(len(order)) < count, (-1, STEPS_AT_ONCE, size)
    total = 0.0
    for index, kept in zip(order.reshape(shape), real.reshape(shape), strict=True):
        batches, taken = Batches(rows.X[index], rows.y[index], kept), np.int32(kept[:, 0].sum())
        weights, moments, loss = steps(weights, moments, batches, taken, rate)
        total += float(loss)
    return weights, moments, total / count
