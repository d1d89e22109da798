"""The leak audit: what could make a dataset's scores look better than they are."""
