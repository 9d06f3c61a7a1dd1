"""The part of the alignment lattice that is searched, which keeps time and memory linear."""

from bisect import bisect_left

import numpy as np

from wahei.sentence_alignment.lattice import MAX_LINK_SIZE, Band
from wahei.utils.arrays import Ints

MAX_DRIFT = 50  # sentences from the diagonal between two anchors
_MARGIN = 5  # sentences around an anchor


def find_longest_chain(points: Ints) -> Ints:
    """Return the largest subset of the (source, target) `points` that increases strictly in both."""
    points = points[np.lexsort((-points[:, 1], points[:, 0]))]
    tails: list[int] = []
    tail_indices, predecessors = [-1], []
    for index, target in enumerate(points[:, 1].tolist()):
        length = bisect_left(tails, target)
        tails[length : length + 1] = [target]
        tail_indices[length + 1 : length + 2] = [index]
        predecessors.append(tail_indices[length])
    chain, index = [], tail_indices[-1]
    while index >= 0:
        chain.append(index)
        index = predecessors[index]
    return points[chain[::-1]]


def build_bands(corners: Ints, anchors: Ints) -> tuple[Band, Band]:
    """Return the band of nodes to search, and the band of cells that scoring their links requires.

    `corners` are the nodes where documents begin and end, from (0, 0) on. `anchors` is a chain of nodes
    inside the documents. Between two such nodes, the band is their rectangle, clipped to `MAX_DRIFT`.
    """
    points = np.unique(np.vstack([corners, anchors]), axis=0)
    row_count, column_count = corners[-1]
    rows = np.arange(row_count + 1)
    segments = np.minimum(np.searchsorted(points[:, 0], rows, "right") - 1, len(points) - 2)
    start, end = points[segments], points[segments + 1]
    slopes = (end - start)[:, 1] / np.maximum((end - start)[:, 0], 1)
    diagonal, drift = start[:, 1] + slopes * (rows - start[:, 0]), MAX_DRIFT * np.maximum(slopes, 1)
    first = np.maximum(start[:, 1], diagonal - drift).astype(np.int64)
    last = np.minimum(end[:, 1], diagonal + drift).astype(np.int64)

    # The margin lets the path bypass an incorrect anchor, within the document boundaries.
    first = np.minimum.accumulate(first[::-1])[::-1][np.maximum(rows - _MARGIN, 0)] - _MARGIN
    last = np.maximum.accumulate(last)[np.minimum(rows + _MARGIN, row_count)] + _MARGIN
    first = np.maximum(first, corners[np.maximum(np.searchsorted(corners[:, 0], rows) - 1, 0), 1])
    last = np.minimum(
        last, corners[np.minimum(np.searchsorted(corners[:, 0], rows, "right"), len(corners) - 1), 1]
    )
    first[0], last[-1] = 0, column_count
    last[:-1] = np.maximum(last[:-1], first[1:])

    cell_first = first[np.maximum(rows[:-1] + 1 - MAX_LINK_SIZE, 0)]
    cell_stop = last[np.minimum(rows[:-1] + MAX_LINK_SIZE, row_count)]
    return Band.from_limits(first, last + 1), Band.from_limits(cell_first, cell_stop)
