"""The on-disk model formats."""
