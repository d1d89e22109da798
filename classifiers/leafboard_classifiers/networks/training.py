"""The training loop that every network shares."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import jax
import numpy as np
from scipy.special import log_softmax

from leafboard_classifiers.base import Rows
from leafboard_classifiers.networks.program import Batches, Program, Weights
from leafboard_datasets import Floats, Ints

_WARM_UP = 0.2


class Schedule(NamedTuple):
    """How long and how fast to train, and with what `noise` and label `smoothing`.

    After `full_rate_epochs`, if given, the rate is a fifth. In `one_cycle` it rises from 0 for a
    fifth of the epochs, and then falls back.
    """

    epochs: int
    batch_size: int
    learning_rate: float
    patience: int | None
    optimizer: str = "adam"
    full_rate_epochs: int | None = None
    one_cycle: bool = False
    noise: float = 0
    smoothing: float = 0

    def rates(self, epoch: int, steps: int) -> Floats:
        """The learning rate at each of the steps of an epoch, which counts from 1."""
        rate = self.learning_rate / (5 if epoch > (self.full_rate_epochs or self.epochs) else 1)
        done = (epoch - 1 + (np.arange(steps) + 0.5) / steps) / self.epochs
        shares = np.interp(done, [0, _WARM_UP, 1], [0, 1, 0] if self.one_cycle else [1, 1, 1])
        return np.asarray(rate * shares)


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
    first: Weights | None = None,
) -> tuple[Weights, History]:
    """Minimise cross-entropy, from random weights but for the `first` layers, if given.

    The best epoch has the fewest errors on the `held` rows, and among those the lowest loss.
    Training stops after `patience` epochs that improve neither. The loss alone would stop too
    soon: on new groups it rises with confidence while accuracy is still climbing. Without `held`
    rows the best epoch is the last.
    """
    weights = program.initial_weights(rng, first)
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
    steps, smoothing = program.steps(size, schedule.optimizer), np.float32(schedule.smoothing)
    # The filler is other rows, since batch normalisation sees it although the loss does not.
    order = np.resize(rng.permutation(count), count + -count % (size * program.steps_at_once))
    real, shape = np.arange(len(order)) < count, (-1, program.steps_at_once, size)
    rates = np.resize(schedule.rates(epoch, -(-count // size)), len(order) // size)
    total = 0.0
    for index, kept, rate in zip(
        order.reshape(shape), real.reshape(shape), rates.reshape(shape[:2]), strict=True
    ):
        X, taken = program.inputs(rows.X, index), np.int32(kept[:, 0].sum())
        if schedule.noise:
            X[:taken] += schedule.noise * rng.standard_normal(X[:taken].shape, np.float32)
        batches = Batches(X, rows.y[index].astype(np.int32), kept, rate.astype(np.float32))
        weights, moments, loss = steps(weights, moments, batches, taken, smoothing)
        total += float(loss)
    return weights, moments, total / count
