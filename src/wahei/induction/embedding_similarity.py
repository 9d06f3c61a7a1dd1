"""Similarities between source and target words, from their vectors mapped by CCA."""

from dataclasses import dataclass

import numba
import numpy as np

from wahei.dictionary.pair_array import PairArray, flatten_neighbors
from wahei.mapping.solvers import solve_cca
from wahei.mapping.weighted_pairs import WeightedPairs
from wahei.search.csls import NEIGHBORHOOD_SIZE
from wahei.search.dense import find_neighbors
from wahei.utils.arrays import Floats, Ints, normalize_rows
from wahei.utils.parallel import map_in_threads

_FOLD_COUNT = 8
_SHRINKAGE = 0.3
_NEIGHBOR_COUNT = 20
_HUBNESS_WORD_COUNT = 8000
_MISSING_VECTOR_CSLS = -0.4  # the CSLS of a word that is too rare to have one


def project_to_shared_space(source: Floats, target: Floats, pairs: WeightedPairs) -> tuple[Floats, Floats]:
    """Return the vectors `source` and `target`, at unit length, in the space of a CCA fitted to `pairs`."""
    maps = solve_cca(source, target, _select_pairs_with_vectors(pairs, source, target), _SHRINKAGE)
    return normalize_rows(source @ maps.source), normalize_rows(target @ maps.target)


@dataclass(frozen=True)
class EmbeddingSimilarity:
    """Cosine and CSLS features from out-of-fold CCA projections.

    Each source word is projected by a map fitted on the other folds, which prevents label leakage into the
    features of seed words.
    """

    queries: Floats  # a query's product with a key is their cosine in the shared space
    keys: Floats
    source_hubness: Floats
    target_hubness: Floats
    neighbors: PairArray
    ranks: Ints

    @classmethod
    def from_vectors(
        cls, source: Floats, target: Floats, pairs: WeightedPairs, max_word_count: int | None = None
    ) -> EmbeddingSimilarity:
        """Return the similarities of the vectors `source` and `target` under maps fitted to `pairs`.

        If `max_word_count` is set, only that many source words are projected.
        """
        pairs = _select_pairs_with_vectors(pairs, source, target)
        queries = np.empty((len(source[:max_word_count]), target.shape[1]), np.float32)

        def map_fold(fold: int) -> None:
            maps = solve_cca(source, target, pairs[pairs.source % _FOLD_COUNT != fold], _SHRINKAGE)
            queries[fold::_FOLD_COUNT] = (
                normalize_rows(source[fold:max_word_count:_FOLD_COUNT] @ maps.source) @ maps.target.T
            )

        map_in_threads(map_fold, range(_FOLD_COUNT))
        lengths = np.linalg.norm(target @ solve_cca(source, target, pairs, _SHRINKAGE).target, axis=1)
        keys = target / (lengths[:, None] + np.float32(1e-9))
        target_hubness = find_neighbors(keys, queries[:_HUBNESS_WORD_COUNT], NEIGHBORHOOD_SIZE).scores.mean(
            axis=1
        )
        neighbors = find_neighbors(queries, keys, _NEIGHBOR_COUNT, target_hubness / 2)
        source_hubness = (neighbors.scores + target_hubness[neighbors.ids] / 2)[:, :NEIGHBORHOOD_SIZE].mean(
            axis=1
        )
        ranks = np.tile(np.arange(neighbors.ids.shape[1]), len(queries))
        return cls(
            queries, keys, source_hubness, target_hubness, PairArray(*flatten_neighbors(neighbors)), ranks
        )

    def compute_features(self, pool: PairArray) -> dict[str, Floats]:
        """Return named feature columns, with one element per row of `pool`."""
        has_vectors = (pool.source < len(self.queries)) & (pool.target < len(self.keys))
        cosines = _compute_dot_products(self.queries, self.keys, *pool.pairs)
        source_hubness, target_hubness = (
            self.source_hubness.take(pool.source, mode="clip"),
            self.target_hubness.take(pool.target, mode="clip"),
        )
        csls = np.where(
            has_vectors,
            np.maximum(2 * cosines - source_hubness - target_hubness, _MISSING_VECTOR_CSLS),
            _MISSING_VECTOR_CSLS,
        )
        return {
            "csls": csls,
            "cosine": cosines,
            "source hubness": source_hubness * has_vectors,
            "margin": csls - pool.max_by_source(csls),
            "rank": np.log1p(pool.rank_by_source(csls)),
        }


def _select_pairs_with_vectors(pairs: WeightedPairs, source: Floats, target: Floats) -> WeightedPairs:
    return pairs[(pairs.source < len(source)) & (pairs.target < len(target))]


@numba.njit(cache=True, nogil=True, fastmath=True)
def _compute_dot_products(left: Floats, right: Floats, left_rows: Ints, right_rows: Ints) -> Floats:
    """Return the dot product of each pair of rows, or 0 where a row index is out of range."""
    products = np.zeros(len(left_rows), np.float32)
    for pair in range(len(products)):
        if left_rows[pair] < len(left) and right_rows[pair] < len(right):
            left_vector, right_vector, total = left[left_rows[pair]], right[right_rows[pair]], np.float32(0)
            for column in range(len(left_vector)):
                total += left_vector[column] * right_vector[column]
            products[pair] = total
    return products
