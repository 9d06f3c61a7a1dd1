"""Readers of document formats, and the removal of inline markup from their text."""
