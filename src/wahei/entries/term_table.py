"""Sparse tables from IDs and terms to rows of numbers."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numba
import numpy as np

from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, TERM_MULTIPLIERS, Terms, concatenate_ranges
from wahei.utils.arrays import Floats, Hashes, Ints
from wahei.utils.grouping import argsort_in_groups, rank_in_groups
from wahei.utils.key_index import KeyIndex

_ID_MULTIPLIER = np.uint64(0xA0761D6478BD642F)


@dataclass(frozen=True)
class TermTable:
    """Rows in ascending order of `ids`."""

    ids: Ints
    terms: Terms
    values: np.ndarray

    @classmethod
    def from_rows(cls, parts: Iterable[tuple[Ints, Terms, Floats]]) -> TermTable:
        """Return a table of the rows of `parts`. Rows with the same ID and term are summed."""
        ids, terms, values = map(np.concatenate, zip(*parts, strict=True))
        index = KeyIndex.from_keys(_compute_keys(ids, terms))
        order = np.argsort(ids[index.first_indices], kind="stable")
        firsts, sums = (
            index.first_indices[order],
            _sum_rows(index.ids, order, np.asarray(values, np.float32, "C")),
        )
        return cls(ids[firsts], terms.take(firsts, axis=0), sums)

    def __len__(self) -> int:
        return len(self.ids)

    def __getitem__(self, rows: np.ndarray) -> TermTable:
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        return TermTable(self.ids[rows], self.terms.take(rows, axis=0), self.values.take(rows, axis=0))

    def get(self, ids: Ints, terms: Terms) -> Floats:
        """Return the values of each pair of `ids` and `terms` as columns, with zeros where the table has no
        such row.
        """
        return _gather_columns(self._contiguous_values, self.find_rows(ids, terms))

    def find_rows(self, ids: Ints, terms: Terms) -> Ints:
        """Return the row of each pair of `ids` and `terms`, or -1."""
        return self._index.find_indices(_compute_keys(ids, terms))

    def select(self, ids: Ints, new_ids: Ints) -> TermTable:
        """Return the rows of each of `ids` under the corresponding one of `new_ids`, which must ascend."""
        ids = ids.astype(self.ids.dtype)  # or else NumPy converts the whole table
        starts, ends = (np.searchsorted(self.ids, ids, side) for side in ("left", "right"))
        table = self[concatenate_ranges(starts, ends)]
        return TermTable(np.repeat(new_ids, ends - starts), table.terms, table.values)

    @cached_property
    def starts(self) -> Ints:
        """The first row of each ID."""
        return np.flatnonzero(np.diff(self.ids, prepend=-1))

    @cached_property
    def sizes(self) -> Ints:
        """The number of rows of each ID."""
        return np.diff(self.starts, append=len(self))

    def reduce(self, operation: np.ufunc, values: np.ndarray) -> Floats:
        """Return for each row the result of `operation` over the `values` of all rows with its ID."""
        return np.repeat(operation.reduceat(values, self.starts), self.sizes)

    def select_top(self, priorities: Floats, count: int | Ints, min_ratio: float | Floats = 0) -> TermTable:
        """Return each ID's top `count` rows by `priorities`.

        Rows with at most `min_ratio` times the ID's maximum priority are dropped.
        """
        is_kept = priorities > min_ratio * self.reduce(np.maximum, priorities)
        return self[is_kept & (rank_in_groups(self.ids, priorities) < count)]

    def sort_by_first_column(self) -> TermTable:
        """Return the rows by ascending ID, and within an ID by descending first value."""
        return self[argsort_in_groups(self.ids, self.values[:, 0])]

    @cached_property
    def _contiguous_values(self) -> Floats:
        return np.ascontiguousarray(self.values, np.float32)

    @cached_property
    def _index(self) -> KeyIndex:
        return KeyIndex.from_keys(_compute_keys(self.ids, self.terms))


def _compute_keys(ids: Ints, terms: Terms) -> Hashes:
    return _hash_rows(*(np.require(array, np.int32, ["C", "W"]) for array in (ids, terms)))


@numba.njit(cache=True, nogil=True)
def _hash_rows(ids: Ints, terms: Terms) -> Hashes:
    keys = np.empty(len(ids), np.uint64)
    for row in range(len(ids)):
        key = np.uint64(ids[row]) * _ID_MULTIPLIER
        for column in range(MAX_PHRASE_LENGTH):
            key += np.uint64(terms[row, column]) * TERM_MULTIPLIERS[column]
        keys[row] = key
    return keys


@numba.njit(cache=True, nogil=True)
def _sum_rows(group_ids: Ints, order: Ints, values: Floats) -> Floats:
    """Return the sum of the rows of `values` for each of the `group_ids` in `order`."""
    sums, sum_rows = np.zeros((len(order), values.shape[1]), np.float32), np.empty_like(order)
    for row, group in enumerate(order):
        sum_rows[group] = row
    for row, group in enumerate(group_ids):
        for column in range(values.shape[1]):
            sums[sum_rows[group], column] += values[row, column]
    return sums


@numba.njit(cache=True, nogil=True)
def _gather_columns(values: Floats, rows: Ints) -> Floats:
    """Return `rows` of `values` as columns, with zeros for the row -1."""
    columns = np.zeros((values.shape[1], len(rows)), np.float32)
    for index, row in enumerate(rows):
        if row >= 0:
            for column in range(values.shape[1]):
                columns[column, index] = values[row, column]
    return columns
