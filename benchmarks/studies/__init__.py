"""Replication of the thesis's studies."""
