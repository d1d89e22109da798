"""Fitting one candidate on all the data, keeping it in a file, and predicting with it."""
