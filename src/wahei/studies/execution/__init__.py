"""Caching and execution of study tasks, serially or on Dask."""
