"""Bilingual dictionaries and shared word vectors for distant, low-resource language pairs."""

import lazy_loader

# __init__.pyi lists the exports. Each is imported on first use, so that `wahei --help` loads no NumPy.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
