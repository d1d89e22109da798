"""What a saved model holds, and its file."""
