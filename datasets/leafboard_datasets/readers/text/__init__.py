"""Rows of cells: delimited text and workbooks."""
