from collections import Counter

import numba
import numpy as np

from wahei.word_alignment.count_table import (
    MAX_BUCKET_COUNT,
    add_count,
    allocate_table,
    build_filter,
    get_count,
)


@numba.njit
def add_and_read(table, pairs, weights):
    for index in range(len(pairs)):
        add_count(table, 0, pairs[index, 0], pairs[index, 1], weights[index])
    key_filter = build_filter(table)
    return [get_count(table, key_filter, 0, pairs[index, 0], pairs[index, 1]) for index in range(len(pairs))]


def test_count_table_matches_a_counter():
    pairs = np.random.default_rng(0).integers(0, 10, (500, 2))
    expected = Counter(map(tuple, pairs.tolist()))
    counts = add_and_read(allocate_table(1, 100_000, 10), pairs, np.ones(500, np.float32))
    assert counts == [expected[tuple(pair)] for pair in pairs.tolist()]


def test_overfull_count_table_keeps_large_counts_and_never_overestimates():
    pairs = np.indices((200, 200)).reshape(2, -1).T.copy()
    weights = np.full(len(pairs), 0.01, np.float32)
    weights[::1001] = 50
    counts = np.array(add_and_read(allocate_table(1, 0, 200), pairs, weights))
    assert (counts <= weights).all()
    assert (counts[::1001] > 49).all()


def test_allocate_table_is_bounded():
    assert allocate_table(1, 10**12, 10**9).shape[1] == MAX_BUCKET_COUNT + 1
