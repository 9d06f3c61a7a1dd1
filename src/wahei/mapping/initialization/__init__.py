"""Initial word pairs for the mapping methods."""
