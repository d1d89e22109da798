"""Numbers as people read them."""

import math

import pandas as pd

from leafboard.core.metrics import NOT_RATES


def percent(rate: float) -> str:
    """A rate as a percentage without its sign, or nothing where it does not exist."""
    return "" if math.isnan(rate) else f"{100 * rate:.1f}"


def seconds(duration: float) -> str:
    """A duration in a handy unit, or nothing where it does not exist."""
    if math.isnan(duration):
        return ""
    if duration < 1:
        return f"{1000 * duration:.0f} ms" if duration >= 0.001 else "<1 ms"
    return f"{duration:.1f} s" if duration < 100 else f"{duration / 60:.1f} min"


def shown(metric: str, value: float, unit: str = "") -> str:
    """A rate as a percentage followed by `unit`; any other metric as a plain number."""
    if pd.isna(value):
        return ""
    return f"{value:.3f}" if metric in NOT_RATES else percent(value) + unit
