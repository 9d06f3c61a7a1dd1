"""Normalising, tokenising and looking up words."""
