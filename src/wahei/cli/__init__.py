"""The `wahei` command."""
