"""From tables to what people read: the terminal, CSV files, figures and a web page."""
