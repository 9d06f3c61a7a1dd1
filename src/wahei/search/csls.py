"""Cross-domain similarity local scaling (CSLS; Conneau et al. 2018), which penalizes hubs."""

from functools import cached_property

import numpy as np

from wahei.search.dense import Neighbors, find_bidirectional_neighbors, find_neighbors
from wahei.utils.arrays import Floats, Ints

NEIGHBORHOOD_SIZE = 10
_LOWER_BOUND_WORD_COUNT = 2048
# A partition of the opposite vocabulary. Each slice doubles the searched sample, which is strided because
# a rare word's nearest neighbors are mostly rare words.
_SEARCH_SLICES = (slice(0, None, 32), *(slice(step // 2, None, step) for step in (32, 16, 8, 4, 2)))
_MIN_SCORES_FOR_SLICING = 1 << 22  # for fewer, one full search is faster than several calls
_MAX_GROWING_SHORTLIST_LENGTH = 256


class Hubness:
    """The mean similarity of each of `vectors` to its ten nearest `opposite_vectors`, computed lazily.

    All exact values cost a product of the two vocabularies. The ten nearest among the most frequent words
    give a `lower_bound` at a fraction of that cost, which excludes most words from any query's top k.
    """

    def __init__(
        self,
        vectors: Floats,
        opposite_vectors: Floats,
        lower_bound: Floats | None = None,
        device: str = "cpu",
    ) -> None:
        self.vectors = vectors
        self._opposite_vectors = opposite_vectors
        self._device = device
        if lower_bound is not None:
            self.lower_bound = lower_bound
        self.is_exact = np.full(len(vectors), len(opposite_vectors) <= _LOWER_BOUND_WORD_COUNT)
        self._searched_slice_counts = np.zeros(len(vectors), np.int8)

    @cached_property
    def lower_bound(self) -> Floats:
        """The hubness against only the `_LOWER_BOUND_WORD_COUNT` most frequent opposite words."""
        return _compute_hubness(self.vectors, self._opposite_vectors[:_LOWER_BOUND_WORD_COUNT], self._device)

    @cached_property
    def values(self) -> Floats:
        """The exact hubness where `is_exact` is set, and the best known lower bound elsewhere."""
        return np.array(self.lower_bound)

    def compute_exact(self, ids: Ints, device: str) -> None:
        """Compute the exact hubness of the words `ids` on `device`, and store it in `values`."""
        pending_ids = np.unique(ids[~self.is_exact[ids]])
        self.values[pending_ids] = _compute_hubness(self.vectors[pending_ids], self._opposite_vectors, device)
        self.is_exact[pending_ids] = True

    def tighten_bounds(self, ids: Ints, device: str) -> None:
        """Raise the `values` of the words `ids` by searching one more of `_SEARCH_SLICES` on `device`."""
        pending_ids = np.unique(ids[~self.is_exact[ids]])
        if len(pending_ids) * len(self._opposite_vectors) < _MIN_SCORES_FOR_SLICING:
            self.compute_exact(pending_ids, device)
            return
        slice_indices = self._searched_slice_counts[pending_ids]
        for index in np.unique(slice_indices).tolist():
            word_ids = pending_ids[slice_indices == index]
            keys = self._opposite_vectors[_SEARCH_SLICES[index]]
            scores = find_neighbors(self.vectors[word_ids], keys, NEIGHBORHOOD_SIZE, device=device).scores
            scores = -np.sort(-np.hstack([self._top_scores[word_ids], scores]))[:, :NEIGHBORHOOD_SIZE]
            self._top_scores[word_ids] = scores
            is_last = index == len(_SEARCH_SLICES) - 1
            means = scores.mean(axis=1)
            self.values[word_ids] = means if is_last else np.maximum(means, self.values[word_ids])
            self.is_exact[word_ids] = is_last
        self._searched_slice_counts[pending_ids] += 1

    @cached_property
    def _top_scores(self) -> Floats:
        return np.full((len(self.vectors), NEIGHBORHOOD_SIZE), -np.inf, np.float32)


def find_csls_neighbors(
    query_ids: Ints, source: Hubness, target: Hubness, k: int, device: str = "cpu"
) -> Neighbors:
    """Return the exact top `k` words of `target` for the words `query_ids` of `source`, searched on `device`.

    The score is twice the cosine similarity minus the hubness of both words.
    """
    k = min(k, len(target.vectors))
    best = Neighbors(np.empty((len(query_ids), k), np.int32), np.empty((len(query_ids), k), np.float32))
    pending_rows = np.arange(len(query_ids))
    shortlist_length = 4 * k + 48
    while len(pending_rows):
        shortlists = find_neighbors(
            source.vectors[query_ids[pending_rows]],
            target.vectors,
            shortlist_length,
            target.values / 2,
            device,
        )
        ids, scores = _select_exact_top_k(shortlists, target, k, device)
        best.ids[pending_rows], best.scores[pending_rows] = ids, scores
        # A shortlist's last score is an upper bound for all words outside it.
        pending_rows = pending_rows[scores[:, -1] < shortlists.scores[:, -1]]
        if shortlist_length < _MAX_GROWING_SHORTLIST_LENGTH:
            shortlist_length *= 4
    source.compute_exact(query_ids, device)
    return Neighbors(best.ids, 2 * best.scores - source.values[query_ids, None])


def _select_exact_top_k(shortlists: Neighbors, target: Hubness, k: int, device: str) -> Neighbors:
    """Return the top `k` of `shortlists` by exact hubness, tightening the bounds of `target` as needed."""
    initial_hubness = target.values[shortlists.ids]
    lookahead = 0
    while True:
        scores = shortlists.scores - (target.values[shortlists.ids] - initial_hubness) / 2
        is_exact = target.is_exact[shortlists.ids]
        kth_exact_scores = np.partition(np.where(is_exact, scores, -np.inf), -k)[:, -k, None]
        is_candidate = ~is_exact & (scores >= kth_exact_scores)
        if not is_candidate.any():
            order = np.lexsort((shortlists.ids, -scores))
            return _take_columns(Neighbors(shortlists.ids, scores), order[:, :k])
        # Best-first search: most candidates are pruned after a few slices. `lookahead` batches the searches.
        rank = min(k + lookahead, scores.shape[1])
        is_top_ranked = scores >= np.partition(scores, -rank)[:, -rank, None]
        target.tighten_bounds(shortlists.ids[is_candidate & is_top_ranked], device)
        lookahead += 1 + lookahead // 4


def _compute_hubness(vectors: Floats, opposite_vectors: Floats, device: str) -> Floats:
    return find_neighbors(vectors, opposite_vectors, NEIGHBORHOOD_SIZE, device=device).scores.mean(axis=1)


def find_csls_shortlists(
    source: Floats, target: Floats, length: int, device: str = "cpu"
) -> tuple[Neighbors, Neighbors]:
    """Return the `length` nearest neighbors of `source` in `target` and the reverse, searched on `device`.

    Each shortlist has at least `NEIGHBORHOOD_SIZE` entries and is ordered by CSLS, but keeps its cosine
    scores. This approximation takes one matrix product instead of four, and can miss a top CSLS neighbor
    outside the shortlist.
    """
    forward, backward = find_bidirectional_neighbors(source, target, max(length, NEIGHBORHOOD_SIZE), device)
    return _rerank_by_csls(forward, backward), _rerank_by_csls(backward, forward)


def _rerank_by_csls(neighbors: Neighbors, opposite: Neighbors) -> Neighbors:
    penalties = opposite.scores[:, :NEIGHBORHOOD_SIZE].mean(axis=1) / 2
    return _take_columns(neighbors, np.argsort(penalties[neighbors.ids] - neighbors.scores, axis=1))


def _take_columns(neighbors: Neighbors, columns: Ints) -> Neighbors:
    return Neighbors(
        np.take_along_axis(neighbors.ids, columns, 1), np.take_along_axis(neighbors.scores, columns, 1)
    )
