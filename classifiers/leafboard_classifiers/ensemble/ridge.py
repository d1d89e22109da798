"""Ridge regression on one-hot labels, and the two ways to read logits from its responses.

The first way is the responses themselves. The second weighs them by the inverse scatter of their
residuals, which is regularised discriminant analysis (Hastie, Tibshirani and Buja, "Flexible
discriminant analysis by optimal scoring", 1994). It finds a class that lies between two others.
"""

from typing import NamedTuple

import numpy as np

from leafboard_datasets import Floats

# In units of the features' total variance.
PENALTIES = np.logspace(-4.5, 1, 10)


class Path(NamedTuple):
    """Linear classifiers of one basis. Each array's first axes are (2 readings, penalties).

    Attributes:
        held_out: Logits (..., rows, classes) from fits that never saw the row's group.
        weights: Of the fit to all rows, shape (..., features, classes).
        offsets: Likewise, shape (..., 1, classes).
    """

    held_out: Floats
    weights: Floats
    offsets: Floats


def inverse_scatter(scatter: Floats) -> Floats:
    """Invert residual scatters (penalties, classes, classes), whose rows each sum to zero."""
    classes = scatter.shape[-1]
    size = np.trace(scatter, axis1=1, axis2=2)[:, None, None] / classes + 1e-12
    centring = np.eye(classes) - 1 / classes
    inverse = np.linalg.inv(scatter + size * (1 / classes + 1e-3 * np.eye(classes)))
    centred: Floats = centring @ inverse @ centring
    return centred


def discriminant_offsets(diagonal: Floats, counts: Floats) -> Floats:
    """What to add to responses times the inverse scatter, given its diagonal and class sizes."""
    offsets: Floats = (1 / np.maximum(counts, 1) - diagonal) / 2
    return offsets


def readings(
    slopes: Floats, mean: Floats, inverse: Floats, counts: Floats
) -> tuple[Floats, Floats]:
    """A path's weights and offsets. Neither reading holds the classes' prior.

    Args:
        slopes: The regression's coefficients, shape (penalties, features, classes).
        mean: The training rows' mean features.
        inverse: From `inverse_scatter`.
        counts: The training rows in each class.
    """
    rows = counts.sum()
    weights = np.array([slopes, rows * slopes @ inverse])
    offsets = -mean @ weights
    diagonal = np.diagonal(inverse, axis1=1, axis2=2)
    offsets[1] += counts @ inverse + rows * discriminant_offsets(diagonal, counts)
    return weights, offsets[:, :, None]
