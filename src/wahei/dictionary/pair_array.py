"""Arrays of (source ID, target ID) pairs, with operations grouped by source word."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np
from scipy import sparse

from wahei.search.dense import Neighbors
from wahei.utils.arrays import Floats, Ints
from wahei.utils.grouping import argsort_in_groups, group_indices, rank_in_groups


@dataclass(frozen=True)
class PairArray:
    """Word ID pairs in two parallel arrays, in which each source word's rows are contiguous."""

    source: Ints  # ascending
    target: Ints

    @classmethod
    def from_arrays(cls, pairs: Iterable[tuple[Ints, Ints]]) -> PairArray:
        """Return the sorted, distinct pairs of all the (source IDs, target IDs) arrays in `pairs`."""
        keys = np.sort(np.concatenate([pack_pair_keys(*part) for part in pairs]))
        keys = keys[np.diff(keys, prepend=-1) > 0]
        return cls(keys >> 32, keys & 0xFFFFFFFF)

    @classmethod
    def create_empty(cls) -> PairArray:
        """Return an array with no pairs."""
        return cls(np.empty(0, np.int64), np.empty(0, np.int64))

    def __len__(self) -> int:
        return len(self.source)

    def __getitem__(self, rows: np.ndarray | slice) -> PairArray:
        return PairArray(self.source[rows], self.target[rows])

    @property
    def pairs(self) -> tuple[Ints, Ints]:
        """The source IDs and the target IDs."""
        return self.source, self.target

    @cached_property
    def starts(self) -> Ints:
        """The first row of each source word."""
        return np.flatnonzero(np.diff(self.source, prepend=-1))

    @cached_property
    def sizes(self) -> Ints:
        """The row count of each source word."""
        return np.diff(self.starts, append=len(self))

    def reversed(self) -> PairArray:
        """Return the sorted pairs with source and target exchanged."""
        return PairArray.from_arrays([(self.target, self.source)])

    def find_rows(self, queries: PairArray) -> Ints:
        """Return the row of each pair of `queries`, or -1. This array must be sorted, as by `from_arrays`."""
        keys, query_keys = np.append(pack_pair_keys(*self.pairs), -1), pack_pair_keys(*queries.pairs)
        rows = np.searchsorted(keys[:-1], query_keys)
        return np.where(keys[rows] == query_keys, rows, -1)

    def is_in(self, pairs: PairArray) -> np.ndarray:
        """Return whether each pair is in the sorted array `pairs`."""
        return pairs.find_rows(self) >= 0

    def to_csr_matrix(self, shape: tuple[int, int]) -> sparse.csr_array:
        """Return a matrix of `shape` with a 1 at each pair."""
        return sparse.csr_array((np.ones(len(self), np.float32), self.pairs), shape)

    def max_by_source(self, values: Floats) -> Floats:
        """Return, for each row, the maximum of `values` over the rows of its source word."""
        return np.repeat(np.maximum.reduceat(values, self.starts), self.sizes)

    def sum_by_source(self, values: Floats) -> Floats:
        """Return, for each row, the sum of `values` over the rows of its source word."""
        return np.repeat(np.add.reduceat(values, self.starts), self.sizes)

    def argsort_by_source(self, values: Floats) -> Ints:
        """Return the row indices sorted by source word, then by descending `values`."""
        return argsort_in_groups(self.source, values)

    def rank_by_source(self, values: Floats) -> Ints:
        """Return each row's zero-based rank within its source word, by descending `values`."""
        return rank_in_groups(self.source, values)


def pack_pair_keys(sources: Ints, targets: Ints) -> Ints:
    """Return one int64 per pair, with `sources` in the high 32 bits and `targets` in the low ones."""
    return sources.astype(np.int64) << 32 | targets


def select_top_k_per_row(matrix: sparse.csr_array, k: int) -> PairArray:
    """Return the row and column of the `k` largest stored values in each row of `matrix`."""
    entries = PairArray(np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices)
    return entries[entries.rank_by_source(matrix.data) < k]


def flatten_neighbors(neighbors: Neighbors) -> tuple[Ints, Ints]:
    """Return the query index and the key ID of every valid entry of `neighbors`."""
    rows, columns = np.nonzero(neighbors.ids >= 0)
    return rows, neighbors.ids[rows, columns]


def get_sparse_values(matrix: sparse.csr_array | sparse.coo_array, rows: Ints, columns: Ints) -> Floats:
    """Return the element of `matrix` at each of the coordinates `rows` and `columns`, as float32.

    Duplicate entries of `matrix` are summed. Time is linear in the number of entries and coordinates.
    """
    entries = matrix.tocoo(copy=False)
    indices = tuple(np.asarray(array, np.int32, "C") for array in (*entries.coords, rows, columns))
    return _look_up_entries(matrix.shape, np.asarray(entries.data, np.float32, "C"), indices)


def relabel_entries(matrix: sparse.csr_array, row_labels: Ints, column_labels: Ints) -> sparse.coo_array:
    """Return the entries of `matrix` at their `row_labels` and `column_labels`. Duplicates remain."""
    coordinates = np.repeat(row_labels, np.diff(matrix.indptr)), column_labels.take(matrix.indices)
    return sparse.coo_array((matrix.data, coordinates), (row_labels.max() + 1, column_labels.max() + 1))


@numba.njit(cache=True, nogil=True)
def _look_up_entries(shape: tuple[int, int], data: Floats, indices: tuple[Ints, ...]) -> Floats:
    (row_count, column_count), (entry_rows, entry_columns, rows, columns) = shape, indices
    entries, entry_starts = group_indices(entry_rows, row_count)
    queries, query_starts = group_indices(rows, row_count)
    dense_row, values = np.zeros(column_count, np.float32), np.empty(len(rows), np.float32)
    for row in range(row_count):
        if query_starts[row] < query_starts[row + 1]:
            for index in range(entry_starts[row], entry_starts[row + 1]):
                dense_row[entry_columns[entries[index]]] += data[entries[index]]
            for index in range(query_starts[row], query_starts[row + 1]):
                values[queries[index]] = dense_row[columns[queries[index]]]
            for index in range(entry_starts[row], entry_starts[row + 1]):
                dense_row[entry_columns[entries[index]]] = 0
    return values
