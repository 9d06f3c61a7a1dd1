"""Selection of the test and development sentence pairs."""

import numpy as np

from wahei.corpus.readers.dispatch import SentencePair
from wahei.datasets.line_store import LineStores
from wahei.utils.arrays import Ints

_HELD_OUT_LENGTHS = range(4, 61)


def select_held_out_rows(
    stores: LineStores, candidates: Ints, test_rows: slice, sizes: dict[str, int]
) -> dict[int, str]:
    """Return the split of each row that is selected from `candidates`, with `sizes` rows per split.

    No selected sentence equals another of its language in `stores`, selected or in `test_rows`.
    """
    labels = [split for split, size in sizes.items() for _ in range(size)]
    for store in stores:
        candidates = candidates[np.isin(store.word_counts[candidates], _HELD_OUT_LENGTHS)]
    sides = [(store.fingerprints, set(store.fingerprints[test_rows])) for store in stores]
    splits: dict[int, str] = {}
    for row in candidates:
        if len(splits) == len(labels):
            break
        if not any(fingerprints[row] in used for fingerprints, used in sides):
            splits[int(row)] = labels[len(splits)]
            for fingerprints, used in sides:
                used.add(fingerprints[row])
    return splits


def read_stored_pairs(stores: LineStores, rows: list[int]) -> list[tuple[int, SentencePair]]:
    """Return each of `rows` with its sentence pair in `stores`."""
    mask = np.bincount(np.array(rows, np.intp)).astype(bool)
    pairs = zip(stores[0].read_lines(mask), stores[1].read_lines(mask), strict=True)
    by_row = dict(zip(sorted(rows), pairs, strict=True))
    return [(row, by_row[row]) for row in rows]
