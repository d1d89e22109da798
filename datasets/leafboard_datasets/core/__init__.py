"""What every part of the loader shares: its types, options, errors and limits."""
