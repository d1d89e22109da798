"""The training loop that every network shares."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np
from scipy.special import log_softmax

from leafboard_classifiers.base import Rows
from leafboard_classifiers.networks.program import Batches, Program, Weights
from leafboard_datasets import Floats, Ints


class Schedule(NamedTuple):
    """How long and how fast to train. After `full_rate_epochs`, if given, the rate is a fifth."""

    epochs: int
    batch_size: int
    learning_rate: float
    patience: int | None
    optimizer: str = "adam"
    full_rate_epochs: int | None = None

    def rate(self, epoch: int) -> float:
        """The learning rate of an epoch, from 1."""
        return self.learning_rate / (5 if epoch > (self.full_rate_epochs or self.epochs) else 1)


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
    program: Program,
    rows: Rows,
    held: Rows | None,
    schedule: Schedule,
    rng: np.random.Generator,
    pretrained: Weights | None = None,
) -> tuple[Weights, History]:
    """Minimise cross-entropy, from random weights but for any `pretrained` first layers.

    The best epoch has the fewest errors on the `held` rows, and among those the lowest loss.
    Training stops after `patience` epochs that improve neither. The loss alone would stop too
    soon: on new groups it rises with confidence while accuracy is still climbing. Without `held`
    rows the best epoch is the last.
    """
    weights = program.initial_weights(rng, pretrained)
    moments = program.initial_moments(schedule.optimizer)
    best, history = weights, History(best_epoch=schedule.epochs)
    for epoch in range(1, schedule.epochs + 1):
        weights, moments, loss = _epoch(program, weights, moments, rows, schedule, epoch, rng)
        if not np.isfinite(loss):
            raise FloatingPointError(f"Training diverged in epoch {epoch}. Lower learning_rate.")
        history.training_loss.append(loss)
        idle = 0 if held is None else history.judge(program.outputs(weights, held.X), held.y)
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
    epoch: int,
    rng: np.random.Generator,
) -> tuple[Weights, Any, float]:
    count, size = len(rows.y), schedule.batch_size
    steps, rate = program.steps(size, schedule.optimizer), np.float32(schedule.rate(epoch))
    # The filler is other rows, since batch normalisation sees it although the loss does not.
    order = np.resize(rng.permutation(count), count + -count % (size * program.steps_at_once))
    real, shape = np.arange(len(order)) < count, (-1, program.steps_at_once, size)
    total = 0.0
    for index, kept in zip(order.reshape(shape), real.reshape(shape), strict=True):
        batches = Batches(program.inputs(rows.X, index), rows.y[index].astype(np.int32), kept)
        taken = np.int32(kept[:, 0].sum())
        weights, moments, loss = steps(weights, moments, batches, taken, rate)
        total += float(loss)
    return weights, moments, total / count
