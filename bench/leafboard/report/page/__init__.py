"""`report.html`: one file that needs no network, with text to paste into a paper."""
