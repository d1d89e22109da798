"""What the stages share: options, studies, trials, records, runs, metrics and errors."""
