"""Tokenized corpora, their statistics, and readers of text formats."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(__name__, submodules=["corpus", "stemming"])
