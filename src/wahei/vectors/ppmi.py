"""Count-based vectors: positive pointwise mutual information, reduced by SVD."""

import numba
import numpy as np
from scipy import sparse

from wahei.corpus.corpus import Corpus
from wahei.utils.arrays import Floats, Ints, compute_principal_axes, invert_singular_values
from wahei.utils.grouping import group_indices
from wahei.utils.logging import track_progress
from wahei.utils.parallel import get_cpu_count, map_in_threads

_CONTEXT_SMOOTHING = 0.75
_MAX_CONTEXTS = 20_000
_OVERSAMPLING = 60
_POWER_ITERATIONS = 6


def train_ppmi_vectors(
    corpus: Corpus, word_count: int, dimensions: int, window: int, random_seed: int
) -> Floats:
    """Return vectors of `dimensions` for the `word_count` most frequent words of `corpus`.

    Contexts lie within `window` tokens, and `random_seed` seeds the SVD.
    """
    matrix = compute_ppmi(count_cooccurrences(corpus, word_count, window))
    left, singular_values = compute_truncated_svd(matrix, dimensions, random_seed)
    return left * singular_values


def count_cooccurrences(corpus: Corpus, word_count: int, window: int) -> sparse.csr_array:
    """Return the co-occurrence counts of the first `word_count` words of `corpus`.

    Two tokens co-occur if they are on the same line and at most `window` positions apart.
    """
    return count_weighted_contexts(
        corpus, word_count, corpus.tokens, word_count, np.ones(min(window, len(corpus.tokens)) + 1)
    )


def count_weighted_contexts(
    corpus: Corpus, word_count: int, labels: Ints, label_count: int, weights: Floats
) -> sparse.csr_array:
    """Return the weighted context counts of the first `word_count` words of `corpus`.

    A token's context ID is its entry in `labels`, of which there are `label_count` values. `weights[d]` is
    the weight of a context at distance d on the same line.
    """
    context_count = min(label_count, _MAX_CONTEXTS)
    line_ids = np.repeat(np.arange(len(corpus), dtype=np.int32), np.diff(corpus.line_starts))
    positions, starts = group_indices(corpus.tokens, len(corpus.counts))

    def count_block(word_ids: Ints) -> sparse.csr_array:
        block = np.zeros((len(word_ids), context_count), np.float32)
        _count_contexts(block, word_ids, starts, positions, labels, line_ids, weights)
        return sparse.csr_array(_compress_block(block), shape=block.shape)

    blocks = np.split(np.arange(word_count), range(64, word_count, 64))
    return sparse.vstack(map_in_threads(count_block, blocks), format="csr")


def compute_ppmi(counts: sparse.csr_array) -> sparse.csr_array:
    """Return `counts`, converted in place to max(0, log P(context | word) / smoothed P(context))."""
    word_totals = counts.sum(axis=1, dtype=np.float64).astype(np.float32)
    smoothed = counts.sum(axis=0, dtype=np.float64) ** _CONTEXT_SMOOTHING
    counts.data /= np.repeat(word_totals, np.diff(counts.indptr))
    counts.data /= (smoothed / (smoothed.sum() or 1)).astype(np.float32)[counts.indices]
    np.log(np.maximum(counts.data, 1, out=counts.data), out=counts.data)
    counts.eliminate_zeros()
    return counts


def compute_truncated_svd(
    matrix: sparse.csr_array,
    rank: int,
    random_seed: int,
    iterations: int = _POWER_ITERATIONS,
    oversampling: int = _OVERSAMPLING,
) -> tuple[Floats, Floats]:
    """Return the first `rank` left singular vectors and values of `matrix`.

    It runs `iterations` of subspace iteration (Halko et al. 2011) from a basis drawn with `random_seed`,
    which has `oversampling` more columns than `rank`.
    """
    transposed = matrix.T.tocsr()
    width = min(rank + oversampling, *matrix.shape)
    basis = np.random.default_rng(random_seed).standard_normal((matrix.shape[1], width), np.float32)
    for _ in track_progress(range(iterations), "SVD"):
        basis = _compute_left_singular_vectors(_multiply_sparse(transposed, _multiply_sparse(matrix, basis)))[
            0
        ]
    left, singular_values = _compute_left_singular_vectors(_multiply_sparse(matrix, basis))
    left, singular_values = left[:, :rank], singular_values[:rank]
    return left * np.where(left.sum(axis=0) < 0, -1, 1).astype(np.float32), singular_values


def _compute_left_singular_vectors(tall_matrix: Floats) -> tuple[Floats, Floats]:
    """Return U and S of the thin SVD of `tall_matrix`, via its Gram matrix, which is faster than QR."""
    right, singular_values = compute_principal_axes(tall_matrix, center=False)
    return tall_matrix @ (right * invert_singular_values(singular_values)), singular_values


def _multiply_sparse(matrix: sparse.csr_array, dense: Floats) -> Floats:
    """Return `matrix @ dense`, computed on one thread per CPU."""
    product = np.zeros((matrix.shape[0], dense.shape[1]), np.float32)
    arrays = (matrix.indptr, matrix.indices, matrix.data, dense, product)
    map_in_threads(
        lambda first_row: _multiply_rows(*arrays, first_row, get_cpu_count()), range(get_cpu_count())
    )
    return product


@numba.njit(cache=True, nogil=True, fastmath=True)
def _multiply_rows(
    starts: Ints, columns: Ints, values: Floats, dense: Floats, product: Floats, first_row: int, step: int
) -> None:
    """Add every `step`-th row of the CSR matrix times `dense` to `product`, starting at `first_row`."""
    for row in range(first_row, len(product), step):
        total = product[row]
        for entry in range(starts[row], starts[row + 1]):
            value, addend = values[entry], dense[columns[entry]]
            for column in range(len(total)):
                total[column] += value * addend[column]


@numba.njit(cache=True, nogil=True)
def _count_contexts(
    block: Floats,
    word_ids: Ints,
    starts: Ints,
    positions: Ints,
    tokens: Ints,
    line_ids: Ints,
    weights: Floats,
) -> None:
    """Add the distance-weighted context counts of each of `word_ids` to its row of `block`."""
    window = len(weights) - 1
    for row, word in enumerate(word_ids):
        for center in positions[starts[word] : starts[word + 1]]:
            for position in range(max(center - window, 0), min(center + window + 1, len(tokens))):
                if (
                    position != center
                    and line_ids[position] == line_ids[center]
                    and tokens[position] < block.shape[1]
                ):
                    block[row, tokens[position]] += weights[abs(position - center)]


def _compress_block(block: Floats) -> tuple[Floats, Ints, Ints]:
    """Return the CSR arrays of a dense `block`, several times faster than SciPy's conversion."""
    entries = np.flatnonzero(block != 0)
    starts = np.searchsorted(entries, np.arange(len(block) + 1) * block.shape[1])
    return block.ravel()[entries], (entries % block.shape[1]).astype(np.int32), starts.astype(np.int32)
