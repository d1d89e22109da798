"""The figures: each a function that gives a chart, or None where there is nothing to show."""
