import threading

import pytest

from wahei.utils.memory import map_with_bounded_memory, run_concurrently


@pytest.mark.parametrize(("token_count", "is_sequential"), [(1000, False), (10_000_000, True)])
def test_map_with_bounded_memory_keeps_order_and_serializes_large_inputs(token_count, is_sequential):
    caller = threading.get_ident()
    results = map_with_bounded_memory(
        lambda item: (item, threading.get_ident() == caller), "abc", token_count
    )
    assert results == [(item, is_sequential) for item in "abc"]


@pytest.mark.parametrize(("token_count", "is_sequential"), [(1000, False), (10_000_000, True)])
def test_run_concurrently_runs_main_on_the_calling_thread(token_count, is_sequential):
    main_thread, background_thread = run_concurrently(threading.get_ident, threading.get_ident, token_count)
    assert main_thread == threading.get_ident()
    assert (background_thread == main_thread) == is_sequential
