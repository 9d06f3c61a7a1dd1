"""Top-k search over sparse rows, such as bags of words or of character n-grams."""

import numba
import numpy as np
from scipy import sparse

from wahei.search.dense import Neighbors
from wahei.utils.arrays import Floats, Ints
from wahei.utils.parallel import map_in_threads

NO_NEIGHBOR = -1  # the ID that pads a row with fewer than k neighbors
_ROWS_PER_TASK = 4096

CsrArrays = tuple[Ints, Ints, Floats]  # row starts, columns and values


def to_csr_arrays(matrix: sparse.csr_array) -> CsrArrays:
    """Return the CSR arrays of `matrix` with fixed dtypes, so that numba compiles each kernel once."""
    return matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32), matrix.data.astype(np.float32)


def find_sparse_neighbors(
    queries: sparse.csr_array, keys: sparse.csr_array, k: int, max_postings: int
) -> Neighbors:
    """Return the top `k` `keys` of each of `queries` by dot product. All values must be positive.

    A query visits its rarest columns first, and stops after `max_postings` postings. Time is therefore linear
    in the number of queries, and only the most frequent columns are skipped.
    """
    postings = sparse.csr_array(keys.T, dtype=np.float32)
    lengths = np.diff(postings.indptr)
    column_order = np.argsort(lengths, kind="stable")
    postings, queries = postings[column_order], sparse.csr_array(queries[:, column_order], dtype=np.float32)
    queries.sort_indices()
    neighbors = Neighbors(
        np.full((queries.shape[0], k), NO_NEIGHBOR, np.int32), np.zeros((queries.shape[0], k), np.float32)
    )
    query_arrays, posting_arrays = to_csr_arrays(queries), to_csr_arrays(postings)
    map_in_threads(
        lambda first_row: _search_block(
            query_arrays,
            posting_arrays,
            keys.shape[0],
            max_postings,
            first_row,
            neighbors.ids,
            neighbors.scores,
        ),
        range(0, queries.shape[0], _ROWS_PER_TASK),
    )
    return neighbors


@numba.njit(cache=True, nogil=True)
def _search_block(
    queries: CsrArrays,
    postings: CsrArrays,
    key_count: int,
    max_postings: int,
    first_row: int,
    ids: Ints,
    scores: Floats,
) -> None:
    """Fill `_ROWS_PER_TASK` rows of `ids` and `scores`, from `first_row`, with each query's top keys.

    Scores are partial dot products: a query reads no further posting list after `max_postings` postings.
    """
    (starts, columns, values), (posting_starts, key_ids, weights) = queries, postings
    totals = np.zeros(key_count, np.float32)
    last_rank = ids.shape[1] - 1
    for row in range(first_row, min(first_row + _ROWS_PER_TASK, len(ids))):
        end, posting_count = starts[row], 0
        while end < starts[row + 1] and posting_count < max_postings:
            start, stop = posting_starts[columns[end]], posting_starts[columns[end] + 1]
            stop = min(stop, start + max_postings)
            for posting in range(start, stop):
                totals[np.uint32(key_ids[np.uint64(posting)])] += values[end] * weights[np.uint64(posting)]
            posting_count += stop - start
            end += 1
        threshold = np.float32(0)
        for entry in range(starts[row], end):
            start, stop = posting_starts[columns[entry]], posting_starts[columns[entry] + 1]
            for posting in range(start, min(stop, start + max_postings)):
                key = np.uint32(key_ids[np.uint64(posting)])
                total, totals[key] = totals[key], 0
                if total > threshold:
                    rank = last_rank
                    while rank and scores[row, rank - 1] < total:
                        ids[row, rank], scores[row, rank] = ids[row, rank - 1], scores[row, rank - 1]
                        rank -= 1
                    ids[row, rank], scores[row, rank] = key, total
                    threshold = scores[row, last_rank]
