"""Tables in binary files: workbooks, Parquet, and named arrays."""
