"""The accuracy gate: a baseline to hold, and the check against it."""
