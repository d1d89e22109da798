"""From a study to its trials. Everything that can be refused is refused here."""
