"""The one error that the harness raises for bad input."""


class StudyError(ValueError):
    """A study cannot run as asked. The message names the cause and the way out."""
