"""Word translation by prompting a generative model."""
