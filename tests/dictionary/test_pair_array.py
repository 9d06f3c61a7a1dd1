import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from wahei.dictionary.pair_array import PairArray, get_sparse_values, relabel_entries, select_top_k_per_row
from wahei.search.sparse import find_sparse_neighbors

PAIRS = st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=1)


def build_pair_array(pairs):
    return PairArray.from_arrays([tuple(np.array(pairs).T)])


def to_tuples(pool):
    return list(zip(pool.source.tolist(), pool.target.tolist(), strict=True))


@given(PAIRS, PAIRS)
def test_from_arrays_returns_sorted_set(first, second):
    assert to_tuples(build_pair_array(first)) == sorted(set(first))
    assert to_tuples(
        build_pair_array(first)[build_pair_array(first).is_in(build_pair_array(second))]
    ) == sorted({*first} & {*second})


@given(PAIRS, st.data())
def test_argsort_by_source_sorts_by_word_then_descending_value(pairs, data):
    pool = build_pair_array(pairs)
    numbers = st.floats(allow_nan=False, width=32).map(lambda value: value + 0.0)
    values = data.draw(st.lists(numbers, min_size=len(pool), max_size=len(pool)))
    expected = sorted(range(len(pool)), key=lambda row: (pool.source[row], -values[row]))
    assert pool.argsort_by_source(np.array(values)).tolist() == expected


def test_select_top_k_per_row_keeps_largest_entries():
    table = sparse.csr_array([[1.0, 3, 2], [0, 0, 0], [0, 5, 0]])
    assert to_tuples(select_top_k_per_row(table, 2)) == [(0, 1), (0, 2), (2, 1)]


@given(st.integers(0, 1000))
def test_relabeled_entries_are_summed_as_by_a_dense_product(seed):
    generator = np.random.default_rng(seed)
    matrix = sparse.random_array((9, 7), density=0.4, rng=seed).tocsr()
    row_labels, column_labels = generator.permutation(9) % 3, generator.permutation(7) % 4
    rows, columns = generator.integers(3, size=20), generator.integers(4, size=20)
    expected = np.eye(3)[row_labels].T @ matrix.toarray() @ np.eye(4)[column_labels]
    relabeled = relabel_entries(matrix, row_labels, column_labels)
    assert np.allclose(get_sparse_values(relabeled, rows, columns), expected[rows, columns])
    assert np.allclose(get_sparse_values(matrix, rows, columns), matrix.toarray()[rows, columns])


@given(st.integers(0, 1000))
def test_find_sparse_neighbors_is_exact_without_truncation(seed):
    queries, keys = (
        sparse.random_array((rows, 12), density=0.3, rng=seed + rows).tocsr() for rows in (7, 30)
    )
    neighbors = find_sparse_neighbors(queries, keys, 4, 1000)
    products = (queries @ keys.T).toarray()
    assert np.allclose(neighbors.scores, -np.sort(-products)[:, :4], atol=1e-5)
    assert np.allclose(
        np.take_along_axis(products, neighbors.ids, 1) * (neighbors.ids >= 0), neighbors.scores, atol=1e-5
    )
