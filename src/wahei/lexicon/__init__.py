"""Reviewing induced entries, and exporting them."""
