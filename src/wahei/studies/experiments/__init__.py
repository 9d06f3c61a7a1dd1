"""The experiments: each builds a grid of tasks, and a table and curves from their results."""
