"""The functions that study tasks run."""
