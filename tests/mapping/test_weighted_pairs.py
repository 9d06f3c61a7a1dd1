import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wahei.mapping.weighted_pairs import IncrementalPairs, WeightedPairs


@given(st.integers(0, 10**6), st.lists(st.integers(0, 40), min_size=1, max_size=6))
def test_incremental_cross_product_equals_full_product(seed, changes):
    rng = np.random.default_rng(seed)
    x, z = rng.standard_normal((2, 40, 5), np.float32)
    pairs, targets = WeightedPairs.from_ids(np.arange(40)[::-1], np.arange(40)), np.arange(40)
    for count in changes:
        targets = targets.copy()
        targets[rng.permutation(40)[:count]] = rng.integers(40, size=count)
        pairs = IncrementalPairs.from_previous(pairs, targets, x, z)
        assert np.allclose(pairs.compute_cross_product(x, z), x.astype(float).T @ z[targets], atol=1e-10)
