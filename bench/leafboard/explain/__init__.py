"""What the data looks like, and what a fitted model looked at. None of it affects a score."""
