"""Code that the benchmarks share.

It imports no NumPy, because a child process's peak memory starts at its parent's.
"""
