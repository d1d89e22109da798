"""The one seam between photographs and other samples, from a trial's inputs to a saved model."""

from leafboard.execute.kinds.measurements import Measurements
from leafboard_classifiers import Backbone


def kind_of(backbone: Backbone | None) -> Measurements:
    """How to treat the samples of a candidate or a model. Only photographs have a backbone."""
    if backbone is None:
        return Measurements()
    from leafboard.execute.kinds.photographs import Photographs

    return Photographs(backbone)
