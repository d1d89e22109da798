"""From records to numbers. Every metric is a pure function of the predictions."""
