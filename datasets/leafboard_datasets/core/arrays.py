"""Names for the array types that cross the packages."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Numbers = NDArray[np.number[Any]]
Mask = NDArray[np.bool_]
Labels = NDArray[Any]
