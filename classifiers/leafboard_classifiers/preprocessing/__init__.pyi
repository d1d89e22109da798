from .bands import BandRange as BandRange, Binning as Binning
from .filters import SavitzkyGolay as SavitzkyGolay, WaveletDetrend as WaveletDetrend
from .intensity import (
    MSC as MSC,
    SNV as SNV,
    Absorbance as Absorbance,
    Log as Log,
    Normalise as Normalise,
)
from .step import Step as Step
from .whitening import Whiten as Whiten
