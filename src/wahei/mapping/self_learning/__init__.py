"""Self-learning: alternating between fitting a map and inducing pairs."""
