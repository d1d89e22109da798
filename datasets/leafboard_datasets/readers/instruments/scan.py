"""What every instrument's reader returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class Scan:
    """Spectra that share an axis.

    Attributes:
        axis: Each band's position, in the file's order.
        values: Shape (spectra, bands). A field spectrometer's reflectance is a fraction.
        quantity: What was measured, such as "reflectance".
        unit: The axis's unit, such as "nm" or "1/cm".
    """

    axis: NDArray[np.float64]
    values: NDArray[np.float64]
    quantity: str
    unit: str
