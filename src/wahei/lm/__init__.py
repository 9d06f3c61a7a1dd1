"""Hugging Face language models: loading, word encoding, training and generation."""
