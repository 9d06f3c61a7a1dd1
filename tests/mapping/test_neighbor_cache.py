import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wahei.mapping.self_learning import neighbor_cache
from wahei.mapping.self_learning.neighbor_cache import NeighborCache


@given(st.integers(0, 10**6), st.sampled_from([1, 3, 300, 1500]), st.lists(st.integers(0, 12), max_size=6))
def test_neighbor_cache_equals_full_search(seed, targets, strides):
    rng = np.random.default_rng(seed)
    # Small integers have exact products and many ties.
    keys = rng.integers(-3, 4, (targets, 4)).astype(np.float32)
    words = rng.integers(-40, 40, (50, 4)).astype(np.float32)
    cache = NeighborCache(keys, "cpu")
    for stride in [0, *strides]:
        words = words + rng.integers(-stride, stride + 1, words.shape).astype(np.float32)
        ids, scores = cache.find_nearest(words)
        assert ids.tolist() == (words @ keys.T).argmax(axis=1).tolist()
        assert scores.tolist() == (words @ keys.T).max(axis=1).tolist()


def test_neighbor_cache_searches_only_stale_queries(monkeypatch):
    rng = np.random.default_rng(0)
    keys, words = (rng.standard_normal((rows, 8), np.float32) for rows in (2000, 100))
    cache = NeighborCache(keys, "cpu")
    cache.find_nearest(words)
    query_counts, search = [], neighbor_cache.find_neighbors
    monkeypatch.setattr(
        neighbor_cache,
        "find_neighbors",
        lambda rows, *rest, device: query_counts.append(len(rows)) or search(rows, *rest),
    )
    words[:7] *= -1
    cache.find_nearest(words + 0.01)
    assert query_counts == [7]
