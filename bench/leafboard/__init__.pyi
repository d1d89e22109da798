from .api import compare as compare
from .core.errors import (
    DataError as DataError,
    LeafboardError as LeafboardError,
    ModelError as ModelError,
    StudyError as StudyError,
    TrainingError as TrainingError,
)
from .fitting.api import fit as fit
from .gate.check import assert_accuracy_holds as assert_accuracy_holds
from .predict.model import Model as Model, load_model as load_model
from .result import Result as Result
