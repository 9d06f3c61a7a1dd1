"""Encoders, language models and machine translation."""
