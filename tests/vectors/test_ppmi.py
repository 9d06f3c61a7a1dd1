import numpy as np
import pytest
from scipy import sparse

from helpers.synthetic_data import build_corpus, generate_parallel_text
from wahei.vectors.ppmi import compute_ppmi, count_cooccurrences
from wahei.vectors.training import EmbedSettings, train_vectors


def test_count_cooccurrences_respects_window_and_line():
    counts = count_cooccurrences(build_corpus("a b a c", "b a"), word_count=3, window=2)
    assert counts.toarray().tolist() == [[2, 3, 1], [3, 0, 1], [1, 1, 0]]


def test_compute_ppmi_matches_hand_calculation():
    # Context totals are 16 and 1, which smoothing turns into 8/9 and 1/9.
    result = compute_ppmi(sparse.csr_array(np.array([[15, 0], [1, 1]], np.float32))).toarray()
    assert result == pytest.approx(np.log([[9 / 8, 1], [1, 4.5]]))


def test_ppmi_vectors_equal_exact_svd():
    text = build_corpus(*generate_parallel_text(400, words=60)[0])
    trained = train_vectors(text, EmbedSettings(dimensions=10))
    u, s, _ = np.linalg.svd(compute_ppmi(count_cooccurrences(text, len(trained), 15)).toarray())
    assert np.abs(trained.matrix) == pytest.approx(np.abs(u[:, :10] * s[:10]), abs=2e-3)
