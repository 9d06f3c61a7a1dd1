"""GPU code paths."""
