"""Training one candidate on all the data, to be saved."""
