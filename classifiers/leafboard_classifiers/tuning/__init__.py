"""Choosing a classifier's input and settings on inner folds of its training rows."""
