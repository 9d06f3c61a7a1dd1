import numpy as np
from scipy import sparse

from wahei.induction.embeddings import sketch_columns


def test_sketch_columns_preserves_dot_products():
    is_present = np.random.default_rng(0).random((6, 40_000)) < 0.1
    is_present[1, :20_000] = is_present[0, :20_000]
    rows = is_present / np.sqrt(is_present.sum(axis=1, keepdims=True))
    sketch = sketch_columns(sparse.csr_array(rows), 5000, 0).toarray()
    assert sketch.shape == (6, 5000)
    np.testing.assert_allclose(sketch @ sketch.T, rows @ rows.T, atol=0.06)
