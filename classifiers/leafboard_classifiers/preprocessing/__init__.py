"""Preprocessing steps: scikit-learn transformers that know the band axis."""
