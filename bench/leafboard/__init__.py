"""Compare classifier families on labelled spectra and leaf photographs.

>>> import leafboard
>>> result = leafboard.compare("indian-pines", models=["lda", "svm"], progress=False)
>>> sorted(result.leaderboard["candidate"])
['lda', 'svm']
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from leafboard.api import compare
    from leafboard.errors import StudyError
    from leafboard.gate.check import assert_accuracy_holds
    from leafboard.result import Result
    from leafboard.saved.fitting import fit
    from leafboard.saved.model import Model, load_model

__all__ = ["Model", "Result", "StudyError", "assert_accuracy_holds", "compare", "fit", "load_model"]

# Imported on first use, so that `leafboard --help` and the workers start quickly.
_HOMES = {
    "Model": "saved.model",
    "Result": "result",
    "StudyError": "errors",
    "assert_accuracy_holds": "gate.check",
    "compare": "api",
    "fit": "saved.fitting",
    "load_model": "saved.model",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'leafboard' has no attribute {name!r}")
    return getattr(import_module(f"leafboard.{_HOMES[name]}"), name)
