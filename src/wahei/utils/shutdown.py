"""Shortening the interpreter's shutdown."""

import atexit
import gc
import sys


def skip_collection_at_exit() -> None:
    """Freeze the heap at exit, because its garbage collection takes 0.4 s once numba is loaded."""
    atexit.register(_freeze_heap)


def _freeze_heap() -> None:
    if "triton" not in sys.modules:  # its bindings would report frozen objects as leaks
        gc.freeze()
