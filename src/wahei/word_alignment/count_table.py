"""Expected link counts of term pairs, in a hash table of fixed size.

A bucket is `[key, key, count, count]`. Its index is the hash of the source term plus the target term, so the
source term alone is an exact key, and a term's frequent translations share cache lines. A full bucket keeps
its largest counts (Misra and Gries 1982), which bounds memory for any amount of text.
"""

import numpy as np

from wahei.utils.arrays import Floats, Ints
from wahei.word_alignment.jit import compile_inline, compile_kernel

MAX_BUCKET_COUNT = 1 << 24  # 256 MB per view
_MIN_BUCKET_COUNT = 1 << 10
_HASH_MULTIPLIER = 0x9E3779B1


def allocate_table(view_count: int, link_count: int, target_term_count: int) -> Floats:
    """Return `view_count` empty tables, sized for `link_count` links and `target_term_count` terms."""
    expected_pair_count = int(min(2 * link_count, 8 * link_count**0.75))  # Heaps' law
    minimum = min(max(expected_pair_count, target_term_count + 1, _MIN_BUCKET_COUNT), MAX_BUCKET_COUNT)
    return np.zeros((view_count, 1 + (1 << (minimum - 1).bit_length()), 4), np.float32)


@compile_inline
def _compute_bucket(table: Floats, source_term: int, target_term: int) -> np.uint64:
    return np.uint64(
        ((source_term * _HASH_MULTIPLIER >> 7) + target_term) & (table.shape[1] - 2)
    ) + np.uint64(1)


@compile_kernel
def build_filter(table: Floats) -> Ints:
    """Return a byte per bucket of `table`, with bit `key % 8` set for each of its keys.

    Most pairs are absent, and the filter rejects them without a cache miss in the table.
    """
    key_filter = np.zeros(table.shape[:2], np.uint8)
    for view in range(table.shape[0]):
        for bucket in range(table.shape[1]):
            for slot in range(2):
                key_filter[view, bucket] |= int(table[view, bucket, 2 + slot] > 0) << (
                    int(table[view, bucket, slot]) & 7
                )
    return key_filter


@compile_inline
def get_count(table: Floats, key_filter: Ints, view: int, source_term: int, target_term: int) -> np.float32:
    """Return the count of (`source_term`, `target_term`) in `table[view]`, without branching.

    `key_filter` is the result of `build_filter`.
    """
    bucket, key = _compute_bucket(table, source_term, target_term), np.float32(source_term)
    bucket *= np.uint64(key_filter[view, bucket] >> (source_term & 7) & 1)  # bucket 0 stays empty
    first = np.float32(table[view, bucket, 0] == key) * table[view, bucket, 2]
    return first + np.float32(table[view, bucket, 1] == key) * table[view, bucket, 3]


@compile_inline
def add_count(table: Floats, view: int, source_term: int, target_term: int, weight: np.float32) -> None:
    """Add `weight` to the count of (`source_term`, `target_term`) in `table[view]`."""
    bucket, key = _compute_bucket(table, source_term, target_term), np.float32(source_term)
    for slot in range(2):
        if table[view, bucket, slot] == key:
            table[view, bucket, 2 + slot] += weight
            return
    slot = int(table[view, bucket, 3] < table[view, bucket, 2])
    remainder = table[view, bucket, 2 + slot] - weight
    if remainder <= 0:
        table[view, bucket, slot] = key
    table[view, bucket, 2 + slot] = abs(remainder)
