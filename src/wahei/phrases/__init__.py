"""Phrases of a text, and their translations according to word alignments."""
