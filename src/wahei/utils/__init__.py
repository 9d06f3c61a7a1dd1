"""Errors, logging, settings, threads and array helpers."""
