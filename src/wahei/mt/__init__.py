"""Machine translation models whose embeddings are initialized from a shared space."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach(
    __name__, submodules=["experiment", "settings", "translator"]
)
