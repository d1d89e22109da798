"""Messages, tables and progress for the terminal."""
