"""Files in, one frozen Dataset out."""

from leafboard_datasets.built_in import BUILT_IN
from leafboard_datasets.dataset import Dataset, naturally_sorted
from leafboard_datasets.errors import DataError
from leafboard_datasets.loading import load
from leafboard_datasets.photographs.photo import Photo
from leafboard_datasets.units.runs import consecutive_runs

__all__ = [
    "BUILT_IN",
    "DataError",
    "Dataset",
    "Photo",
    "consecutive_runs",
    "load",
    "naturally_sorted",
]
