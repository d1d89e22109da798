"""Defaults that the harness needs before it imports NumPy."""

VALIDATION_SHARE = 0.1
