"""What every instrument's reader returns."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

NO_UNIT = "an unnamed axis"
# One spelling for all formats, so that their files can be mixed.
_SPELLINGS = {
    "1/cm": ("cm-1", "cm^-1", "xwaven", "wn"),
    "nm": ("nanometers", "xnmetr"),
    "micrometers": ("xumetr", "mi"),
    "Raman shift": ("xramans",),
    NO_UNIT: ("", "xarb"),
    "absorbance": ("yabsrb", "a"),
    "transmittance": ("transmission", "ytrans", "t"),
    "reflectance": ("yreflec", "r"),
    "log(1/R)": ("ylog1r", "logr"),
    "Kubelka-Munk": ("kubelka-munk", "ykmonk", "km"),
    "intensity": ("arbitrary units", "yarb", "yintens", "ycount", "ra", "e", "sm"),
}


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


def spelled_scan(axis: ArrayLike, values: ArrayLike, quantity: object, unit: object) -> Scan:
    """A scan, with its quantity and unit in the usual spelling."""
    spectra = np.atleast_2d(np.asarray(values, dtype=np.float64))
    return Scan(np.asarray(axis, dtype=np.float64), spectra, _spelled(quantity), _spelled(unit))


def _spelled(name: object) -> str:
    plain = str(name).strip().lower()
    return next((usual for usual, others in _SPELLINGS.items() if plain in others), plain)
