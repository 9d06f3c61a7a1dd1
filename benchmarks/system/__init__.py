"""Time, memory and input limits."""
