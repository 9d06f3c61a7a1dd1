from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.search import csls, csls_ranks
from wahei.utils.arrays import normalize_rows


@pytest.mark.parametrize("min_sliced_scores", [0, 1 << 22])
@settings(max_examples=20, deadline=None)
@given(
    bound_word_count=st.sampled_from([10, 60, 2048]),
    shortlist_length=st.sampled_from([1, 8, 1000]),
    max_rank=st.integers(1, 12),
    seed=st.integers(0, 99),
)
def test_ranks_equal_brute_force(min_sliced_scores, bound_word_count, shortlist_length, max_rank, seed):
    rng = np.random.default_rng(seed)
    x, z = (normalize_rows(rng.normal(0.4, size=(words, 12)).astype(np.float32)) for words in (400, 300))
    similarities = x @ z.T
    order = np.argsort(np.sort(similarities, axis=0)[-10:].mean(axis=0) - 2 * similarities[:20])
    correct_columns = [rng.integers(30, size=rng.integers(4)) for _ in order]
    correct_ids = [row[columns].tolist() for row, columns in zip(order, correct_columns, strict=True)]
    expected = np.array([min(columns, default=np.inf) + 1 for columns in correct_columns])
    with (
        patch.object(csls, "_LOWER_BOUND_WORD_COUNT", bound_word_count),
        patch.object(csls, "_MIN_SCORES_FOR_SLICING", min_sliced_scores),
        patch.object(csls_ranks, "_INITIAL_SHORTLIST_LENGTH", shortlist_length),
    ):
        actual = csls_ranks.compute_csls_ranks(x[:20], correct_ids, csls.Hubness(z, x), max_rank)
    np.testing.assert_array_equal(actual, np.where(expected <= max_rank, expected, np.inf))


def test_tied_words_are_ranked_by_id():
    x = np.tile(np.eye(2, dtype=np.float32), (1100, 1))
    z = np.array([[1, 0]] * 4 + [[0, 1]], np.float32)
    ranks = csls_ranks.compute_csls_ranks(x[[0, 0, 0, 1]], [[2], [3], [], [0]], csls.Hubness(z, x), 3)
    assert ranks.tolist() == [3, np.inf, np.inf, 2]


def test_queries_without_correct_words_are_misses():
    x = np.eye(2, dtype=np.float32)
    assert csls_ranks.compute_csls_ranks(x, [[], []], csls.Hubness(x, x), 3).tolist() == [np.inf] * 2
