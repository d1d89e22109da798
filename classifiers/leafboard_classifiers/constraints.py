"""What a setting may be, for `_parameter_constraints`.

scikit-learn has no public way to declare that, so its private one is imported here alone.
"""

from numbers import Integral

from sklearn.utils._param_validation import Interval, StrOptions

__all__ = ["Interval", "StrOptions", "at_least"]


def at_least(smallest: int) -> Interval:
    """A constraint for `_parameter_constraints`: a whole number of `smallest` or more."""
    return Interval(Integral, smallest, None, closed="left")
