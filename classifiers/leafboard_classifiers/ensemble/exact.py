"""Every penalty's fit, and its logits with each group left out, from one eigendecomposition."""

import numpy as np

from leafboard_classifiers.ensemble import ridge
from leafboard_classifiers.ensemble.member import Basis, at_level
from leafboard_classifiers.ensemble.ridge import PENALTIES, Path
from leafboard_classifiers.ensemble.views import eigen
from leafboard_classifiers.splits import group_table
from leafboard_datasets import Floats, Ints


class LeaveGroupOut:
    """Fits bases that were learned from these very rows. Its time is cubic in their number.

    Attributes:
        y: The class of each row that is scored. A class in a single group has none.
        counts: For each such row, the class sizes (classes,) in the fit that scored it.
    """

    def __init__(self, X: Floats, y: Ints, groups: Ints, classes: int) -> None:
        self._X, self._targets = X, np.eye(classes)[y]
        table, group = group_table(y, groups)
        sizes, order = table.sum(axis=1), np.argsort(group, kind="stable")
        self._blocks = [order[sizes[group[order]] == n].reshape(-1, n) for n in np.unique(sizes)]
        self._left = np.empty_like(self._targets)
        for block in self._blocks:
            in_group = self._targets[block].sum(axis=1, keepdims=True)
            self._left[block] = self._targets.sum(axis=0) - in_group
        scored = self._left[np.arange(len(y)), y] > 0
        self._scored = scored if scored.any() else ~scored
        self.y, self.counts = y[self._scored], self._left[self._scored]

    def path(self, basis: Basis) -> Path:
        """Kernel ridge regression on the basis, with a free intercept."""
        features = basis.features(at_level(self._X, basis.level, basis.dark))
        mean, targets = features.mean(axis=0), self._targets
        values, vectors, to_slopes = _spectrum(features - mean, basis.landmarks is not None)
        shrinkage = values / (values + PENALTIES[:, None] * values.sum() / len(targets))
        centred = targets - targets.mean(axis=0)
        fitted = shrinkage[:, :, None] * (vectors.T @ centred)
        residuals = centred - _product(vectors, fitted)
        inverse = ridge.inverse_scatter(centred.T @ residuals)

        held_out = np.empty((2, *residuals.shape))
        for block in self._blocks:
            own = vectors[block]
            hat = [(own * kept) @ own.mT for kept in shrinkage]
            free = np.eye(block.shape[1]) - 1 / len(targets) - np.array(hat)
            held_out[:, :, block] = self._left_out(block, free, residuals[:, block], inverse)
        slopes = _product(to_slopes, fitted)
        weights, offsets = ridge.readings(slopes, mean, inverse, targets.sum(axis=0))
        return Path(held_out[:, :, self._scored], weights, offsets)

    def _left_out(self, block: Ints, free: Floats, residuals: Floats, inverse: Floats) -> Floats:
        """Both readings (2, penalties, groups, size, classes) for groups of one size.

        `free` is each group's block of the identity less the hat matrix. The group's share of
        the scatter is taken out of the inverse by Woodbury's identity.
        """
        counts, inverse = self._left[block], inverse[:, None]
        rows = len(self._targets) - block.shape[1]
        responses = self._targets[block] - np.linalg.solve(free, residuals)
        whitened = residuals @ inverse
        update = np.linalg.solve(free - whitened @ residuals.mT, whitened)
        diagonal = np.diagonal(inverse, axis1=2, axis2=3) + (whitened * update).sum(axis=2)
        weighed = responses @ inverse + responses @ whitened.mT @ update
        offsets = ridge.discriminant_offsets(diagonal[:, :, None], counts)
        return np.array([responses - counts / rows, rows * (weighed + offsets)])


def _product(matrix: Floats, stack: Floats) -> Floats:
    """`matrix @ stack` as one product, which reads the matrix only once."""
    return np.ascontiguousarray(np.tensordot(matrix, stack, (1, 1)).swapaxes(0, 1))


def _spectrum(centred: Floats, kernel: bool) -> tuple[Floats, Floats, Floats]:
    """The kernel matrix's eigenvalues and vectors, and the slopes that yield each vector."""
    if kernel:
        values, vectors = eigen(centred - centred.mean(axis=1, keepdims=True))
        # Rounding leaves the faintest vectors a mean, which their large slopes would magnify.
        vectors -= vectors.mean(axis=0)
        return values, vectors, vectors / values
    values, axes = eigen(centred.T @ centred)
    to_slopes = axes / np.sqrt(values)
    return values, centred @ to_slopes, to_slopes
