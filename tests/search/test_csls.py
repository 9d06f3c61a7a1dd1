from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.search import csls
from wahei.utils.arrays import normalize_rows


def find_top_k_brute_force(scores, k):
    ids = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return ids.tolist(), np.take_along_axis(scores, ids, 1).tolist()


def compute_csls_brute_force(x, z):
    similarities = x @ z.T
    forward, backward = (np.sort(side)[:, -10:].mean(axis=1) for side in (similarities, similarities.T))
    return 2 * similarities - forward[:, None] - backward


@pytest.mark.parametrize("min_sliced_scores", [0, 4000, 1 << 22])
@settings(max_examples=15)
@given(bound_word_count=st.sampled_from([1, 12, 60, 2048]), k=st.integers(1, 12), seed=st.integers(0, 99))
def test_find_csls_neighbors_equals_brute_force(min_sliced_scores, bound_word_count, k, seed):
    rng = np.random.default_rng(seed)
    x, z = (normalize_rows(rng.normal(0.4, size=(words, 12)).astype(np.float32)) for words in (300, 400))
    queries = rng.integers(300, size=9)
    with (
        patch.object(csls, "_LOWER_BOUND_WORD_COUNT", max(bound_word_count, csls.NEIGHBORHOOD_SIZE)),
        patch.object(csls, "_MIN_SCORES_FOR_SLICING", min_sliced_scores),
    ):
        neighbors = csls.find_csls_neighbors(queries, csls.Hubness(x, z), csls.Hubness(z, x), k)
    expected = compute_csls_brute_force(x, z)[queries]
    assert neighbors.scores == pytest.approx(np.array(find_top_k_brute_force(expected, k)[1]), abs=1e-5)
    assert neighbors.scores == pytest.approx(np.take_along_axis(expected, neighbors.ids, 1), abs=1e-5)


def test_find_csls_shortlists_orders_by_csls():
    x, z = (normalize_rows(side) for side in np.random.default_rng(1).standard_normal((2, 30, 6), np.float32))
    forward, backward = csls.find_csls_shortlists(x, z, 30)
    assert forward.ids.tolist() == find_top_k_brute_force(compute_csls_brute_force(x, z), 30)[0]
    assert backward.ids.tolist() == find_top_k_brute_force(compute_csls_brute_force(z, x), 30)[0]
