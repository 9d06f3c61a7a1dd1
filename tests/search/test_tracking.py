from unittest.mock import patch

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from wahei.search import tracking


@settings(max_examples=30, deadline=None)
@given(query_count=st.integers(1, 50), key_count=st.integers(1, 700), k=st.integers(1, 30))
def test_rescored_shortlists_equal_brute_force(query_count, key_count, k):
    rng = np.random.default_rng(key_count)
    queries, keys = (
        rng.integers(-3, 4, (count, 19)).astype(np.float32) for count in (query_count, key_count)
    )
    tracker = tracking.NeighborTracker(k)
    with patch.object(tracking.NumpyBackend, "get_block_height", return_value=16):
        for scale in (1, 2):
            ids, scores = tracker.find_neighbors(scale * queries, keys)
            products = scale * queries @ keys.T
            np.testing.assert_array_equal(np.sort(scores), np.sort(products)[:, -k:])
            np.testing.assert_array_equal(scores, np.take_along_axis(products, ids, 1))
            np.testing.assert_array_equal(scores[:, -1], scores.min(axis=1))
            assert np.diff(np.sort(ids)).all()
    assert tracker.rebuild_count == 1


def test_shortlists_are_rebuilt_to_keep_recall():
    rng = np.random.default_rng(0)
    queries, keys = (rng.standard_normal((count, 16), np.float32) for count in (200, 2000))
    tracker = tracking.NeighborTracker(20)
    for noise in [0.05] * 30 + [2, 2]:
        queries = queries + noise * rng.standard_normal(queries.shape, np.float32)
        actual = tracker.find_neighbors(queries, keys).ids
        expected = np.argsort(queries @ keys.T)[:, -20:]
        assert (actual[:, :, None] == expected[:, None]).any(axis=1).mean() > 0.98
    assert 3 < tracker.rebuild_count < 10
