"""Typed columns and arrays: Parquet, NumPy and MATLAB."""
