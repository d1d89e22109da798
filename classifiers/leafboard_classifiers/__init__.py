"""leafboard's classifiers: plain scikit-learn estimators, and the registry that names them.

>>> from leafboard_classifiers import create
>>> create("cnn3", epochs=50)
ConvNet(architecture='cnn3', epochs=50)
"""

from leafboard_classifiers.errors import ModelError
from leafboard_classifiers.lookup import create, entries, find
from leafboard_classifiers.registry import PRESETS, Entry

__all__ = ["PRESETS", "Entry", "ModelError", "create", "entries", "find"]
