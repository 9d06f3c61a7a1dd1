"""Thread pools and BLAS thread limits."""

import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache

from threadpoolctl import ThreadpoolController


def get_cpu_count() -> int:
    """Return the number of CPUs that this process may use."""
    return os.process_cpu_count() or 1


def get_blas_controller() -> ThreadpoolController:
    """Return the controller of the loaded BLAS libraries: NumPy's, and SciPy's if it is imported."""
    return _find_blas_libraries("scipy.linalg" in sys.modules)


@cache
def _find_blas_libraries(is_scipy_loaded: bool) -> ThreadpoolController:
    """Return a controller of the loaded libraries. The scan is slow, so `is_scipy_loaded` keys a cache."""
    import numpy  # noqa: F401  (its BLAS must be loaded to be found)

    return ThreadpoolController()


class _BlasLimit:
    """A reference-counted, process-wide limit of one BLAS thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._reference_count = 0
        self._limits = ExitStack()
        self._limited_libraries: ThreadpoolController | None = None

    def acquire(self) -> None:
        """Apply the limit to all loaded BLAS libraries, and increment the reference count."""
        with self._lock:
            if (libraries := get_blas_controller()) is not self._limited_libraries:
                self._limits.enter_context(libraries.limit(limits=1, user_api="blas"))
                self._limited_libraries = libraries
            self._reference_count += 1

    def release(self) -> None:
        """Decrement the reference count, and restore the thread counts when it reaches zero."""
        with self._lock:
            self._reference_count -= 1
            if not self._reference_count:
                self._limits.close()
                self._limited_libraries = None


_BLAS_LIMIT = _BlasLimit()


@contextmanager
def limit_blas_threads() -> Iterator[None]:
    """Run BLAS on one thread inside this context or decorated function. Contexts may nest and overlap."""
    _BLAS_LIMIT.acquire()
    try:
        yield
    finally:
        _BLAS_LIMIT.release()


def map_in_threads[Item, Result](function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """Return `function` applied to each of `items`, in order, using one thread per CPU.

    BLAS is limited to one thread meanwhile, so that element-wise operations run in parallel too.
    """
    with limit_blas_threads():
        pool = ThreadPoolExecutor(get_cpu_count())
        try:
            return list(pool.map(function, items))
        finally:
            pool.shutdown(cancel_futures=True)
