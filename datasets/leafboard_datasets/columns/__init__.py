"""From a Table to a Dataset: bands, features, labels, groups, splits and gaps."""
