import tracemalloc
from unittest.mock import patch

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from wahei import WaheiError
from wahei.search.backend import NumpyBackend, TorchBackend
from wahei.search.dense import find_bidirectional_neighbors, find_neighbors

DEVICES = [
    "cpu",
    "cpu:0",
    pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")),
]


SIZES = st.integers(1, 70)


def find_top_k_brute_force(scores, k):
    ids = np.argsort(-scores, axis=1, kind="stable")[:, :k]
    return ids.tolist(), np.take_along_axis(scores, ids, 1).tolist()


@pytest.mark.parametrize("device", DEVICES)
@given(
    queries=SIZES,
    keys=SIZES,
    k=st.integers(1, 25),
    side=st.sampled_from([7, 16, 100]),
    seed=st.integers(0, 99),
)
def test_find_neighbors_equals_brute_force_for_any_tile_size(device, queries, keys, k, side, seed):
    # Small integers make the products exact and the ties many.
    rng = np.random.default_rng(seed)
    x, z, penalties = (
        rng.integers(-3, 4, shape).astype(np.float32) for shape in ((queries, 5), (keys, 5), keys)
    )
    with patch.object(NumpyBackend, "tile_size", side), patch.object(TorchBackend, "tile_size", side):
        neighbors = [
            *find_bidirectional_neighbors(x, z, k, device),
            find_neighbors(x, z, k, penalties, device),
        ]
    for (ids, scores), expected in zip(neighbors, (x @ z.T, z @ x.T, x @ z.T - penalties), strict=True):
        assert (ids.tolist(), scores.tolist()) == find_top_k_brute_force(expected, k)


def test_find_bidirectional_neighbors_has_bounded_memory():
    x, z = np.random.default_rng(0).standard_normal((2, 12_000, 8), np.float32)
    with patch("wahei.utils.parallel.get_cpu_count", lambda: 2):
        tracemalloc.start()
        forward, backward = find_bidirectional_neighbors(x, z, 10)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 12_000**2 * 4 / 10
    assert forward.scores[::97] == pytest.approx(
        np.array(find_top_k_brute_force(x[::97] @ z.T, 10)[1]), abs=1e-5
    )
    assert backward.scores[::97] == pytest.approx(
        np.array(find_top_k_brute_force(z[::97] @ x.T, 10)[1]), abs=1e-5
    )


def test_find_neighbors_rejects_unknown_device():
    with pytest.raises(WaheiError, match="cannot use the device 'gpu'"):
        find_neighbors(np.ones((1, 2)), np.ones((1, 2)), 1, device="gpu")
