"""Exact nearest neighbor search for queries that move little between self-learning iterations.

If a query has moved by d since its last search, its score with any target has risen by at most d times the
target's norm. So only the cached top k can be nearest, and most queries need no new search.
"""

import numpy as np

from wahei.search.dense import Neighbors, find_neighbors
from wahei.utils.arrays import Floats, Ints

_TARGETS_PER_CACHED_NEIGHBOR = 128  # rescoring one target costs about as much as searching this many
_ROUNDING_TOLERANCE = 1e-5  # relative to the norms
_PAIRS_PER_BLOCK = 512


class NeighborCache:
    """Finds the nearest of `targets` by dot product on `device`, reusing earlier searches."""

    def __init__(self, targets: Floats, device: str) -> None:
        self._targets = targets
        self._device = device
        self._max_target_norm = _compute_norms(targets).max()
        self._cache_size = min(max(len(targets) // _TARGETS_PER_CACHED_NEIGHBOR, 2), len(targets))
        self._state: tuple[Floats, Neighbors, Ints] | None = None

    def find_nearest(self, queries: Floats) -> tuple[Ints, Floats]:
        """Return the ID and score of the nearest target of each of `queries`, exactly as a full search does.

        Every call must pass the same words in the same order.
        """
        if self._state is None:
            cached = find_neighbors(queries, self._targets, self._cache_size, device=self._device)
            self._state = queries.copy(), cached, cached.ids[:, 0].copy()
            return cached.ids[:, 0].copy(), cached.scores[:, 0].copy()

        cached_queries, cached, ids = self._state
        scores = self._compute_dot_products(queries, np.arange(len(queries)), ids)
        max_gain = (
            _compute_norms(queries - cached_queries) + _ROUNDING_TOLERANCE * _compute_norms(queries)
        ) * self._max_target_norm
        is_contender = cached.scores >= (scores - max_gain)[:, None]
        is_stale = is_contender[:, -1].copy()  # an uncached target could be nearest too

        rows, columns = np.nonzero(is_contender & ~is_stale[:, None] & (cached.ids != ids[:, None]))
        rescored = np.where(cached.ids == ids[:, None], scores[:, None], np.float32(-np.inf))
        rescored[rows, columns] = self._compute_dot_products(queries, rows, cached.ids[rows, columns])
        scores = rescored.max(axis=1)
        ids[:] = np.where(rescored == scores[:, None], cached.ids, len(self._targets)).min(axis=1)

        cached_queries[is_stale] = queries[is_stale]
        neighbors = find_neighbors(queries[is_stale], self._targets, self._cache_size, device=self._device)
        cached.ids[is_stale], cached.scores[is_stale] = neighbors
        ids[is_stale], scores[is_stale] = neighbors.ids[:, 0], neighbors.scores[:, 0]
        return ids.copy(), scores

    def _compute_dot_products(self, queries: Floats, rows: Ints, ids: Ints) -> Floats:
        products = np.empty(len(rows), np.float32)
        for start in range(0, len(rows), _PAIRS_PER_BLOCK):
            block = slice(start, start + _PAIRS_PER_BLOCK)
            products[block] = np.vecdot(queries[rows[block]], self._targets[ids[block]])
        return products


def _compute_norms(rows: Floats) -> Floats:
    return np.sqrt(np.vecdot(rows, rows))
