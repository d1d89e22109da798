"""What saved models call this package's classes. A class may move, but its name is for good."""

from leafboard_classifiers.preprocessing.chain import STEPS
from leafboard_classifiers.registry import BUILT_IN

_HOME = "leafboard_classifiers."
# The records, and the estimators without an entry, that fitted estimators hold.
_PARTS = (
    "ensemble.member:Basis",
    "ensemble.member:Member",
    "hybrid.space:Structure",
    "networks.program:Weights",
    "photographs.backbone:Backbone",
    "photographs.pnd_net:PNDNet",
)

_TARGETS = (
    *(str(entry.estimator) for entry in BUILT_IN),
    *(f"{_HOME}preprocessing.{step.target}" for step in STEPS.values()),
    *(f"{_HOME}{part}" for part in _PARTS),
)
STORED_NAMES = {target.partition(":")[2]: target for target in _TARGETS if target.startswith(_HOME)}
"""Each class's name, with its "module:Class"."""
