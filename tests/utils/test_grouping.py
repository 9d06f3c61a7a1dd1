import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei.utils.grouping import argsort_in_groups, group_indices, rank_in_groups
from wahei.utils.key_index import KeyIndex

KEYS = st.lists(st.integers(0, 9) | st.integers(0, 2**64 - 1))


@given(KEYS, KEYS)
def test_key_index_matches_a_list_search(keys, queries):
    index, distinct_keys = KeyIndex.from_keys(np.array(keys, np.uint64)), list(dict.fromkeys(keys))
    assert index.keys.tolist() == distinct_keys
    assert index.ids.tolist() == [distinct_keys.index(key) for key in keys]
    expected = [keys.index(key) if key in keys else -1 for key in queries]
    assert index.find_indices(np.array(queries, np.uint64)).tolist() == expected


@given(st.lists(st.integers(0, 4)))
def test_group_indices_is_a_stable_sort(ids):
    indices, starts = group_indices(np.array(ids, np.int32), 6)
    assert indices.tolist() == sorted(range(len(ids)), key=ids.__getitem__)
    assert starts.tolist() == [sum(other < group for other in ids) for group in range(7)]


@pytest.mark.parametrize("size", [0, 40, 2000], ids=["empty", "small groups", "large groups"])
def test_argsort_in_groups_matches_lexsort(size):
    ids, priorities = np.random.default_rng(0).integers(-2, 3, (2, size))
    assert argsort_in_groups(ids, priorities).tolist() == np.lexsort((-priorities, ids)).tolist()


def test_argsort_in_groups_sorts_nan_last():
    assert argsort_in_groups(np.zeros(3, int), np.array([0.1, np.nan, 0.9])).tolist() == [2, 0, 1]


def test_rank_in_groups_breaks_ties_by_position():
    ranks = rank_in_groups(np.array([7, 7, 7, 2, 2]), np.array([0.1, 0.5, 0.5, -3, -1]))
    assert ranks.tolist() == [2, 0, 1, 1, 0]
