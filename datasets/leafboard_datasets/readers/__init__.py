"""From a file, a folder or a value in memory to a Table."""
