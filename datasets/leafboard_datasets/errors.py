"""The one error that reading data raises."""


class DataError(ValueError):
    """The data cannot be used as it is. The message names the cause and the way out."""
