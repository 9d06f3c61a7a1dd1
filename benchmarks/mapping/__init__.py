"""Mapping word vectors into a shared space."""
