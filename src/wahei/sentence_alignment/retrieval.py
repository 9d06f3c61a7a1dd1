"""Finding a segment's translation among all the segments of the other language."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from wahei.dictionary.pair_array import PairArray, flatten_neighbors
from wahei.search.sparse import find_sparse_neighbors
from wahei.sentence_alignment.scoring import score_words
from wahei.sentence_alignment.sentence_index import SentenceIndex
from wahei.sentence_alignment.translation_table import TranslationTable, prune_table
from wahei.utils.arrays import Floats, Ints

_MIN_QUERY_PROBABILITY = 0.05
_MAX_POSTINGS = 2000
_CANDIDATE_COUNT = 12
_MIN_RUNNER_UP_SCORE = -5


class Candidates(NamedTuple):
    """The result of `retrieve_candidates`."""

    pairs: PairArray
    log_odds: Floats
    margins: Floats  # [side, pair]: log odds minus those of the best other pair of that side's segment

    @property
    def is_mutual_best(self) -> np.ndarray:
        """A mask of the pairs that have the highest score for both of their segments."""
        return self.margins.min(axis=0) >= 0


def retrieve_candidates(
    source: SentenceIndex,
    target: SentenceIndex,
    table: TranslationTable,
    source_ids: Ints,
    target_ids: Ints,
    extra_pairs: PairArray | None = None,
) -> Candidates:
    """Return `extra_pairs` and the best pairs between the segments `source_ids` and `target_ids`, scored.

    The IDs index `source` and `target`, and `table` has the word translation weights.
    """
    pairs = PairArray.from_arrays(
        [
            _search_segments(source, target, table.forward, source_ids, target_ids),
            _search_segments(target, source, table.backward, target_ids, source_ids)[::-1],
            (extra_pairs or PairArray.create_empty()).pairs,
        ]
    )
    forward, backward = score_words(source, target, table, *pairs.pairs)
    log_lengths = [np.log(side.lengths + 4) for side in (source, target)]
    deviations = [values - values.mean() for values in log_lengths]
    deviation = deviations[0][pairs.source] - deviations[1][pairs.target]
    # Student's t against a broad background distribution.
    log_odds = (forward + backward)[:, 0] / 2 + 1.3 - 3 * np.log1p((deviation / 0.35) ** 2)
    by_target = np.argsort(pairs.target, kind="stable")
    margins = np.stack([_compute_margins(pairs, log_odds)] * 2)
    margins[1, by_target] = _compute_margins(
        PairArray(pairs.target[by_target], pairs.source[by_target]), log_odds[by_target]
    )
    return Candidates(pairs, log_odds, margins)


def _search_segments(
    queries: SentenceIndex, keys: SentenceIndex, table: sparse.csr_array, query_ids: Ints, key_ids: Ints
) -> tuple[Ints, Ints]:
    """Return for each query the keys that contain the most translations of its rare stems."""
    weights = prune_table(table, _MIN_QUERY_PROBABILITY)
    weights.data = np.log1p(
        weights.data / (keys.term_probabilities[weights.indices] * keys.term_counts.mean())
    )
    key_vectors = sparse.csr_array(keys.term_sets[key_ids] * keys.term_counts[key_ids, None] ** -0.3)
    query_vectors = queries.term_sets[query_ids] @ weights
    rows, columns = flatten_neighbors(
        find_sparse_neighbors(query_vectors, key_vectors, _CANDIDATE_COUNT, _MAX_POSTINGS)
    )
    return query_ids[rows], key_ids[columns]


def _compute_margins(pairs: PairArray, log_odds: Floats) -> Floats:
    """Return each pair's `log_odds` minus those of the best competing pair with the same source."""
    rows = np.arange(len(pairs))
    best = pairs.max_by_source(log_odds)
    is_best = rows == -pairs.max_by_source(np.where(log_odds == best, -rows, -len(pairs)))
    runner_up = np.maximum(pairs.max_by_source(np.where(is_best, -np.inf, log_odds)), _MIN_RUNNER_UP_SCORE)
    return np.where(is_best, log_odds - runner_up, log_odds - best - 1e-3)
