"""The one error that naming or configuring a classifier raises."""

from leafboard_datasets import LeafboardError


class ModelError(LeafboardError, ValueError):
    """A classifier cannot be found or set as asked. The message names the way out."""
