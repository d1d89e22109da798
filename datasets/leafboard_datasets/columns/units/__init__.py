"""The sampling unit: the plant, leaf or field whose samples must stay on one side of a split."""
