import numpy as np
import pytest

from wahei.vectors.normalization import ITERATIVE, Normalizer


def test_iterative_normalizer_centers_and_is_reproducible():
    original = np.random.default_rng(0).normal(1, size=(200, 8)).astype(np.float32)
    normalized = original.copy()
    normalizer = Normalizer.fit(ITERATIVE, normalized)
    assert np.linalg.norm(normalized, axis=1) == pytest.approx(1, abs=1e-6)
    assert normalized.mean(axis=0) == pytest.approx(0, abs=1e-4)
    assert normalizer.apply(original[:3]) == pytest.approx(normalized[:3])
