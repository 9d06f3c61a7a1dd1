"""The thesis's experiments, as grids of cached tasks that call the library's functions."""
