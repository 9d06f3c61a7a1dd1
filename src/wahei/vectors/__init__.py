"""Monolingual word vectors: file formats, training and normalization."""
