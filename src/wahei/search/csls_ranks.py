"""The exact CSLS rank of each query's correct word, without ranking the other words among themselves.

Exact hubness is the main cost of CSLS. A rank needs it only for words that may outscore the correct word, and
a miss is proven by any `max_rank` such words, which may be those already computed for other queries.
"""

from collections.abc import Sequence

import numpy as np

from wahei.search.csls import Hubness
from wahei.search.dense import find_neighbors
from wahei.utils.arrays import Floats, Ints

_INITIAL_SHORTLIST_LENGTH = 128
_INITIAL_BATCH_SIZE = 2  # candidates per query; it doubles in each round
_SCORE_TOLERANCE = 1e-5  # the same dot product may be rounded differently in two searches


def compute_csls_ranks(
    queries: Floats, correct_ids: Sequence[Sequence[int]], target: Hubness, max_rank: int, device: str = "cpu"
) -> Floats:
    """Return the best CSLS rank, from 1, of the words `correct_ids[i]` of `target` for each `queries[i]`.

    The rank is infinite if it exceeds `max_rank` or there is no correct word. Ties are ordered by ID, and the
    searches run on `device`.
    """
    word_count = len(target.vectors)
    correct_keys = np.array([row * word_count + i for row, ids in enumerate(correct_ids) for i in ids], int)
    target.compute_exact(correct_keys % word_count, device)
    ranks, correct_scores = np.full(len(queries), np.inf), np.zeros(len(queries), np.float32)

    def update_ranks(rows: Ints) -> None:
        """Set `ranks[rows]` to the ranks among the words with exact hubness, which are lower bounds."""
        exact_ids = np.flatnonzero(target.is_exact)
        top = find_neighbors(
            queries[rows], target.vectors[exact_ids], max_rank, target.values[exact_ids] / 2, device
        )
        is_correct = np.isin(rows[:, None] * word_count + exact_ids[top.ids], correct_keys)
        columns = is_correct.argmax(axis=1)
        ranks[rows] = np.where(is_correct.any(axis=1), columns + 1, np.inf)
        correct_scores[rows] = top.scores[np.arange(len(rows)), columns] - _SCORE_TOLERANCE

    def resolve_shortlists(rows: Ints, length: int) -> Ints:
        """Make `ranks[rows]` exact within shortlists of `length`, and return the rows that need more."""
        ids, scores = find_neighbors(queries[rows], target.vectors, length, target.values / 2, device)
        # A word outscores the correct word only if its hubness is at most this.
        max_hubness = target.values[ids] + 2 * (scores - correct_scores[rows, None])

        def find_candidates() -> np.ndarray:
            is_pending = np.isfinite(ranks[rows, None]) & ~target.is_exact[ids]
            return is_pending & (target.values[ids] <= max_hubness)

        batch_size = _INITIAL_BATCH_SIZE
        while (is_candidate := find_candidates()).any():
            is_selected = is_candidate & (is_candidate.cumsum(axis=1) <= batch_size)
            while (is_selected := is_selected & find_candidates()).any():
                target.tighten_bounds(ids[is_selected], device)
            update_ranks(rows[np.isfinite(ranks[rows])])
            batch_size *= 2
        # A shortlist's last score is an upper bound for all words outside it.
        return rows[
            np.isfinite(ranks[rows]) & (scores[:, -1] >= correct_scores[rows]) & (length < word_count)
        ]

    if not len(correct_keys):
        return ranks
    update_ranks(np.unique(correct_keys // word_count))
    pending_rows: Ints = np.flatnonzero(np.isfinite(ranks))
    shortlist_length = _INITIAL_SHORTLIST_LENGTH
    while len(pending_rows):
        pending_rows = resolve_shortlists(pending_rows, shortlist_length)
        shortlist_length *= 4
    return ranks
