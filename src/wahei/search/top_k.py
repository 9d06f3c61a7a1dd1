"""The running top k of a block of queries, updated with one tile of scores at a time.

A score below a query's current k-th best is discarded by one comparison, which is nearly all the work. Each
remaining score is packed as (query, score, candidate) into one integer, so that a sort ranks them and breaks
ties by candidate ID, regardless of the order of the tiles.
"""

from threading import Lock

import numpy as np

from wahei.search.backend import Array, NumpyBackend
from wahei.utils.arrays import Floats, Ints

_SCORE_BITS = 32
_MAGNITUDE_MASK = 0x7FFFFFFF
_GROUPS_PER_RANK = 4


def get_max_block_size(candidate_count: int) -> int:
    """Return the maximum query count that fits in a key with a score and an ID below `candidate_count`."""
    return 1 << (63 - _SCORE_BITS - candidate_count.bit_length())


class TopKAccumulator:
    """The `k` best of `candidate_count` candidates for each of `query_count` queries. It is thread-safe."""

    def __init__(self, backend: NumpyBackend, query_count: int, candidate_count: int, k: int) -> None:
        self._backend = backend
        self._k = k
        self._id_bits = candidate_count.bit_length()
        self._query_keys = backend.from_numpy(
            np.arange(query_count, dtype=np.int64) << (_SCORE_BITS + self._id_bits)
        )
        self._ranks = backend.from_numpy(np.arange(k))
        self._threshold: Array | None = None
        self._keys: list[Array] = []
        self._key_count = 0
        self._seen_candidate_count = 0
        self._lock = Lock()

    def add_tile(self, tile: Array, query_axis: int, first_candidate: int) -> None:
        """Add the scores in `tile`, with queries on `query_axis` and IDs from `first_candidate` on."""
        xp = self._backend.xp
        with self._lock:
            threshold = (
                self._threshold if self._threshold is not None else self._estimate_threshold(tile, query_axis)
            )
            hits = self._backend.find_nonzero(tile >= (threshold if query_axis else threshold[:, None]))
            rows = hits // tile.shape[1]
            columns = hits - rows * tile.shape[1]
            query_ids, candidate_ids = (columns, rows) if query_axis else (rows, columns)
            bits = xp.asarray(tile.ravel()[hits].view(xp.int32), dtype=xp.int64)
            descending = _MAGNITUDE_MASK - _flip_float_bits(bits)
            self._keys.append(
                self._query_keys[query_ids]
                | (descending << self._id_bits)
                | (candidate_ids + first_candidate)
            )
            self._key_count += len(hits)
            self._seen_candidate_count += tile.shape[1 - query_axis]
            if self._seen_candidate_count >= self._k and (
                self._threshold is None or self._key_count >= 2 * self._k * len(threshold)
            ):
                self._threshold = self._unpack_scores(self._prune_keys()[:, -1])

    def get_top_k(self) -> tuple[Ints, Floats]:
        """Return the IDs and scores of each query, in descending order of score."""
        top_keys = self._prune_keys()
        ids = self._backend.to_numpy(top_keys & ((1 << self._id_bits) - 1))
        return ids.astype(np.int32), self._backend.to_numpy(self._unpack_scores(top_keys))

    def _estimate_threshold(self, tile: Array, query_axis: int) -> Array:
        """Return a lower bound of each query's k-th best score: the k-th best of its group maxima."""
        xp = self._backend.xp
        group_count = min(_GROUPS_PER_RANK * self._k, tile.shape[1 - query_axis])
        if group_count < self._k:
            return xp.full_like(self._query_keys, -np.inf, dtype=xp.float32)
        query_rows = tile.T if query_axis else tile
        grouped_width = query_rows.shape[1] // group_count * group_count
        maxima = xp.amax(query_rows[:, :grouped_width].reshape(len(query_rows), -1, group_count), 1)
        return self._backend.sort_rows(maxima)[:, -self._k]

    def _prune_keys(self) -> Array:
        xp = self._backend.xp
        keys = self._backend.sort_rows(xp.concatenate(self._keys))
        top_keys = keys[xp.searchsorted(keys, self._query_keys)[:, None] + self._ranks]
        self._keys = [top_keys.ravel()]
        self._key_count = len(self._keys[0])
        return top_keys

    def _unpack_scores(self, keys: Array) -> Array:
        xp = self._backend.xp
        descending = (keys >> self._id_bits) & ((1 << _SCORE_BITS) - 1)
        return xp.asarray(_flip_float_bits(_MAGNITUDE_MASK - descending), dtype=xp.int32).view(xp.float32)


def _flip_float_bits(bits: Array) -> Array:
    """Convert between a float's bits and an integer with the same order. The function is an involution."""
    return bits ^ ((bits >> 31) & _MAGNITUDE_MASK)
