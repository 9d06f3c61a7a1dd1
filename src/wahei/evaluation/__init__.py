"""Evaluation tasks, metrics and significance tests."""
