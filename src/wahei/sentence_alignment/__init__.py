"""From documents and noisy translation memories to sentence pairs."""
