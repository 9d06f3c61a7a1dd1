"""Keeps the peak memory of a computation with several phases low."""

import ctypes
import sys
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor

from wahei.utils.parallel import limit_blas_threads, map_in_threads

_MAX_CONCURRENT_TOKEN_COUNT = 4_000_000


def release_free_memory() -> None:
    """Release the free pages of glibc's heaps. With any other C library, do nothing.

    glibc keeps freed arrays of up to 32 MB in one heap per thread, where larger arrays cannot reuse them.
    Calling this between the phases of a computation keeps their peaks from adding up.
    """
    if sys.platform == "linux" and (trim_heap := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim_heap(ctypes.c_size_t(0))


def map_with_bounded_memory[Item, Result](
    function: Callable[[Item], Result], items: Iterable[Item], token_count: int
) -> list[Result]:
    """Return `function` applied to each of `items`, sequentially if `token_count` is large, else in threads.

    This is for a `function` whose temporary memory grows with a corpus of `token_count` tokens.
    """
    if token_count <= _MAX_CONCURRENT_TOKEN_COUNT:
        return map_in_threads(function, items)
    results = []
    for item in items:
        release_free_memory()
        results.append(function(item))
    release_free_memory()
    return results


def run_concurrently[Main, Background](
    main: Callable[[], Main], background: Callable[[], Background], token_count: int
) -> tuple[Main, Background]:
    """Return the results of `main` and `background`, which run sequentially if `token_count` is large.

    Otherwise only `background` runs in another thread, so that Ctrl-C interrupts `main`.
    """
    if token_count > _MAX_CONCURRENT_TOKEN_COUNT:
        background_result = background()
        release_free_memory()
        return main(), background_result
    with limit_blas_threads(), ThreadPoolExecutor(1) as executor:
        future = executor.submit(background)
        return main(), future.result()
