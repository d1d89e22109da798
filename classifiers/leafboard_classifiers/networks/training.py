"""The training loop that every network shares."""

from typing import Any, NamedTuple

import jax
import numpy as np
from scipy.special import log_softmax

from leafboard_classifiers.base import Rows
from leafboard_classifiers.networks.program import Program, Weights


class Schedule(NamedTuple):
    """How long and how fast to train."""

    epochs: int
    batch_size: int
    learning_rate: float
    patience: int | None


class Trained(NamedTuple):
    """The weights to keep, the epoch (from 1) that they come from, and the loss of each epoch."""

    weights: Weights
    best_epoch: int
    training_loss: list[float]
    validation_loss: list[float]


def train(
    program: Program, rows: Rows, held: Rows | None, schedule: Schedule, rng: np.random.Generator
) -> Trained:
    """Minimise cross-entropy with Adam.

    With `held` rows, training stops after `patience` epochs without a lower loss on them, and the
    best epoch's weights are kept. Without, the last epoch's are.
    """
    rows = Rows(rows.X.astype(np.float32), rows.y.astype(np.int32))
    weights, moments = program.initial_weights(rng), program.initial_moments()
    best, best_epoch = weights, 0
    training_loss: list[float] = []
    validation_loss: list[float] = []
    for epoch in range(1, schedule.epochs + 1):
        weights, moments, loss = _epoch(program, weights, moments, rows, schedule, rng)
        if not np.isfinite(loss):
            raise FloatingPointError(f"Training diverged in epoch {epoch}. Lower learning_rate.")
        training_loss.append(loss)
        if held is None:
            continue
        logits = program.logits(weights, held.X)
        validation_loss.append(-log_softmax(logits, axis=1)[np.arange(len(logits)), held.y].mean())
        if epoch == 1 or validation_loss[-1] < validation_loss[best_epoch - 1]:
            best, best_epoch = jax.tree.map(np.array, weights), epoch
        elif epoch - best_epoch == schedule.patience:
            break
    if held is None:
        best, best_epoch = jax.tree.map(np.array, weights), schedule.epochs
    return Trained(best, best_epoch, training_loss, validation_loss)


def _epoch(
    program: Program,
    weights: Weights,
    moments: Any,
    rows: Rows,
    schedule: Schedule,
    rng: np.random.Generator,
) -> tuple[Weights, Any, float]:
    count, size = len(rows.y), schedule.batch_size
    step, rate = program.step(size), np.float32(schedule.learning_rate)
    # The last batch is filled up with rows that have no share in its loss.
    batches = np.pad(rng.permutation(count), (0, -count % size)).reshape(-1, size)
    real = (np.arange(batches.size) < count).reshape(batches.shape)
    shares = (real / real.sum(axis=1, keepdims=True)).astype(np.float32)
    losses = []
    for batch, share in zip(batches, shares, strict=True):
        weights, moments, loss = step(weights, moments, rows.X[batch], rows.y[batch], share, rate)
        losses.append(loss)
    return weights, moments, float(np.average(jax.device_get(losses), weights=real.sum(axis=1)))
