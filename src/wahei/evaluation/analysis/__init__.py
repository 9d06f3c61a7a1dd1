"""Diagnostics of vector spaces and of translation errors."""
