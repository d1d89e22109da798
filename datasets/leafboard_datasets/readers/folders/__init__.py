"""A file for each sample, in folders or in a list."""
