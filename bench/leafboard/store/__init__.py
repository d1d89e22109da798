"""What a run keeps: a record for each trial, and a description of the whole."""
