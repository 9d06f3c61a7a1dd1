"""Grouping array elements by ID, and ranking them within their groups."""

import numba
import numpy as np

from wahei.utils.arrays import Floats, Ints

_MAX_COUNTED_GROUP_SIZE = 96  # larger groups are sorted


def rank_in_groups(group_ids: Ints, priorities: Floats) -> Ints:
    """Return each element's zero-based rank, by descending `priorities`, in its run of equal `group_ids`.

    Of equal priorities, the first has the lower rank. NaN ranks last.
    """
    return _rank_in_groups(np.array(group_ids, np.int32), _replace_nans(priorities))[0]


def argsort_in_groups(group_ids: Ints, priorities: Floats) -> Ints:
    """Return the indices that stably sort by ascending `group_ids`, then by descending `priorities`."""
    order = np.argsort(group_ids, kind="stable")
    return order[_rank_in_groups(group_ids[order].astype(np.int32), _replace_nans(priorities[order]))[1]]


def _replace_nans(priorities: Floats) -> Floats:
    return np.fmax(priorities, -np.inf, dtype=np.float32)


@numba.njit(cache=True, nogil=True)
def group_indices(ids: Ints, id_count: int) -> tuple[Ints, Ints]:
    """Return the indices that stably sort `ids`, which are below `id_count`, and where each ID starts."""
    starts = np.zeros(id_count + 2, np.int64)
    for group in ids:
        starts[group + 2] += 1
    for group in range(2, len(starts)):
        starts[group] += starts[group - 1]
    indices = np.empty(len(ids), np.uint32)
    for index, group in enumerate(ids):
        indices[starts[group + 1]] = index
        starts[group + 1] += 1
    return indices, starts[:-1]


@numba.njit(cache=True, nogil=True)
def _rank_in_groups(group_ids: Ints, priorities: Floats) -> tuple[Ints, Ints]:
    """Return the result of `rank_in_groups`, and the indices that sort each run by it."""
    ranks, order = np.empty(len(priorities), np.int32), np.empty(len(priorities), np.int64)
    end = 0
    while end < len(group_ids):
        start = end
        while end < len(group_ids) and group_ids[end] == group_ids[start]:
            end += 1
        group = priorities[start:end]
        if len(group) > _MAX_COUNTED_GROUP_SIZE:
            for rank, offset in enumerate(_argsort_descending(group)):
                ranks[start + offset], order[start + rank] = rank, start + offset
            continue
        # Counting is quadratic, but has no branch that depends on the data.
        for offset in range(len(group)):
            rank = 0
            for other in range(len(group)):
                rank += (group[other] > group[offset]) | ((group[other] == group[offset]) & (other < offset))
            ranks[start + offset], order[start + rank] = rank, start + offset
    return ranks, order


@numba.njit(cache=True, nogil=True)
def _argsort_descending(values: Floats) -> Ints:
    """Return a stable descending order of `values`, by Shell sort. `np.argsort` takes seconds to compile."""
    order = np.empty(len(values), np.int64)
    for index in range(len(values)):
        order[index] = index
    gap = len(values)
    while gap > 1:
        gap = gap * 3 // 7 | 1
        for start in range(gap, len(values)):
            position, index = start, order[start]
            while position >= gap and (values[order[position - gap]], index) < (
                values[index],
                order[position - gap],
            ):
                order[position] = order[position - gap]
                position -= gap
            order[position] = index
    return order
