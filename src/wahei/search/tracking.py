"""Repeated top-k search for queries and keys that change little between calls, as during training."""

import numba
import numpy as np

from wahei.search.backend import NumpyBackend
from wahei.search.dense import Neighbors, find_neighbors
from wahei.utils.arrays import Floats, Ints
from wahei.utils.parallel import map_in_threads

MIN_RECALL = 0.99
_SHORTLIST_FACTOR = 3  # the shortlist length, as a multiple of k
_PROBE_QUERY_COUNT = 32
_KEYS_PER_BLOCK = 256  # at 300 dimensions, these stay in the L2 cache


class NeighborTracker:
    """Approximate top-`k` search on the CPU, which rescores a shortlist of each query's earlier neighbors.

    Each call also searches a sample of the queries exhaustively. If the shortlists contain less than
    `MIN_RECALL` of that sample's neighbors, all are rebuilt, and the result is exact.
    """

    def __init__(self, k: int) -> None:
        self._k = k
        self._shortlists: Ints | None = None  # each row in ascending order of ID
        self._rng = np.random.default_rng(0)
        self.rebuild_count = 0

    def find_neighbors(self, queries: Floats, keys: Floats) -> Neighbors:
        """Return the `k` best `keys` (all, if fewer) of each of `queries`, by dot product.

        A row's lowest score is last, and its other columns are unordered. The shapes of `queries` and `keys`
        must be the same in every call.
        """
        k = min(self._k, len(keys))
        if (
            self._shortlists is not None
            and self._estimate_recall(self._shortlists, queries, keys) >= MIN_RECALL
        ):
            return _rescore_shortlists(self._shortlists, queries, keys, k)
        ids, scores = find_neighbors(queries, keys, _SHORTLIST_FACTOR * k)
        self._shortlists = np.sort(ids)
        self.rebuild_count += 1
        return Neighbors(ids[:, :k], scores[:, :k])

    def _estimate_recall(self, shortlists: Ints, queries: Floats, keys: Floats) -> float:
        rows = self._rng.permutation(len(queries))[:_PROBE_QUERY_COUNT]
        exact_ids = find_neighbors(queries[rows], keys, self._k).ids
        offsets = np.arange(len(rows))[:, None] * len(keys)
        return float(np.isin(exact_ids + offsets, shortlists[rows] + offsets).mean())


def _rescore_shortlists(shortlists: Ints, queries: Floats, keys: Floats, k: int) -> Neighbors:
    """Return the top `k` of each row of `shortlists`, by the dot products of `queries` and `keys`."""
    best = Neighbors(np.empty((len(queries), k), np.int32), np.empty((len(queries), k), np.float32))
    height = NumpyBackend().get_block_height(len(queries))

    def rescore_block(start: int) -> None:
        block = slice(start, start + height)
        scores = _multiply_sampled_rows(queries[block], keys, shortlists[block])
        columns = np.argpartition(scores, -k)[:, : -k - 1 : -1]
        best.ids[block] = np.take_along_axis(shortlists[block], columns, 1)
        best.scores[block] = np.take_along_axis(scores, columns, 1)

    map_in_threads(rescore_block, range(0, len(queries), height))
    return best


@numba.njit(nogil=True, cache=True, fastmath=True)
def _multiply_sampled_rows(queries: Floats, keys: Floats, ids: Ints) -> Floats:
    """Return the matrix of `queries[i] · keys[ids[i, j]]`. Sorted rows of `ids` make it cache-efficient."""
    products = np.empty(ids.shape, np.float32)
    next_columns = np.zeros(len(ids), np.int64)
    last = ids.shape[1] - 1
    for key_end in range(_KEYS_PER_BLOCK, len(keys) + _KEYS_PER_BLOCK, _KEYS_PER_BLOCK):
        for row in range(len(ids)):
            i = next_columns[row]
            while i <= last and ids[row, i] < key_end:  # four keys share each load of the query
                j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
                id_i, id_j, id_k, id_m = ids[row, i], ids[row, j], ids[row, k], ids[row, m]
                sum_i = sum_j = sum_k = sum_m = np.float32(0)
                for dimension in range(queries.shape[1]):
                    value = queries[row, dimension]
                    sum_i += value * keys[id_i, dimension]
                    sum_j += value * keys[id_j, dimension]
                    sum_k += value * keys[id_k, dimension]
                    sum_m += value * keys[id_m, dimension]
                products[row, i], products[row, j] = sum_i, sum_j
                products[row, k], products[row, m] = sum_k, sum_m
                i += 4
            next_columns[row] = i
    return products
