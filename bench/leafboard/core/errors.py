"""The errors that the harness raises, and any other error in one line."""

from leafboard_classifiers import ModelError
from leafboard_datasets import DataError, LeafboardError

__all__ = ["DataError", "LeafboardError", "ModelError", "StudyError", "TrainingError", "describe"]


class StudyError(LeafboardError, ValueError):
    """A study cannot run as asked. The message names the cause and the way out."""


class TrainingError(LeafboardError, RuntimeError):
    """The classifier of `fit` failed."""


def describe(problem: BaseException | str) -> str:
    """An exception or warning as one short line."""
    text = " ".join(str(problem).split())
    text = text if len(text) <= 300 else f"{text[:300]}..."
    return f"{type(problem).__name__}: {text}".removesuffix(": ")
