"""From tables to what people read: the terminal, CSV files and figures."""
