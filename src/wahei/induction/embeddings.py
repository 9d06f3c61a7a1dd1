"""Count-based word vectors, which need little text and little time."""

import numpy as np
from scipy import sparse

from wahei.corpus.corpus import Corpus
from wahei.corpus.index import CorpusIndex
from wahei.sentence_alignment.sentence_index import build_presence_matrix
from wahei.utils.arrays import Floats, Ints, normalize_rows
from wahei.utils.parallel import limit_blas_threads
from wahei.vectors.normalization import UNIT_CENTER_UNIT, Normalizer
from wahei.vectors.ppmi import compute_ppmi, compute_truncated_svd, count_weighted_contexts

_MIN_WORD_FREQUENCY = 3
_MAX_WORD_COUNT = 40_000
_WINDOW_SIZE = 8
_STEM_LENGTH = 5
_TOPIC_DIMENSIONS, _SYNTAX_DIMENSIONS = 300, 150
_SYNTAX_WEIGHT = 0.7
_MAX_CONTEXT_WORD_COUNT = 10_000
_POWER_ITERATIONS = 2
_STEM_WEIGHT = 0.5
_SENTENCE_ID_DIMENSIONS, _SENTENCE_ID_OVERSAMPLING = 128, 16
_MAX_SENTENCE_ID_COUNT = 100_000


def train_context_vectors(index: CorpusIndex, random_seed: int) -> Floats:
    """Return unit vectors for the frequent words of `index`, with `random_seed` for the SVD.

    They concatenate a topical part, from the PPMI of stems in a window, and a syntactic part, from that of
    adjacent words.
    """
    word_count, stems = _count_embedded_words(index.corpus), index.get_prefix_index(_STEM_LENGTH)
    distance_weights = 1 / np.arange(_WINDOW_SIZE + 1).clip(1)
    context_counts = count_weighted_contexts(
        index.corpus, word_count, stems.tokens, len(stems), distance_weights
    )
    topic_vectors = _reduce_dimensions(compute_ppmi(context_counts), _TOPIC_DIMENSIONS, random_seed)
    membership = stems.membership[:word_count]
    # Smooth each word toward the mean of its stem's forms, which helps rare forms.
    topic_vectors += _STEM_WEIGHT * (membership @ normalize_rows(membership.T @ topic_vectors))

    tokens = index.corpus.tokens
    is_counted = (tokens[:-1] < word_count) & (tokens[1:] < word_count)
    bigrams = sparse.csr_array(
        (np.ones(is_counted.sum(), np.float32), (tokens[:-1][is_counted], tokens[1:][is_counted])),
        (word_count, word_count),
    )
    sides = [compute_ppmi(side[:, :_MAX_CONTEXT_WORD_COUNT].tocsr()) for side in (bigrams, bigrams.T)]
    syntax_vectors = _reduce_dimensions(sparse.hstack(sides, format="csr"), _SYNTAX_DIMENSIONS, random_seed)
    for vectors in (topic_vectors, syntax_vectors):
        Normalizer.fit(UNIT_CENTER_UNIT, vectors)
    return normalize_rows(np.hstack([topic_vectors, _SYNTAX_WEIGHT * syntax_vectors]))


def _reduce_dimensions(matrix: sparse.csr_array, dimensions: int, random_seed: int) -> Floats:
    left, singular_values = compute_truncated_svd(matrix, dimensions, random_seed, _POWER_ITERATIONS)
    return normalize_rows(left * singular_values**0.5)


@limit_blas_threads()
def train_sentence_id_vectors(
    source: Corpus, target: Corpus, lines: Ints, random_seed: int
) -> tuple[Floats, Floats]:
    """Return unit vectors in one space for the frequent words of `source` and `target`.

    They factorize the words' occurrences in the sentence pairs `lines` (Levy et al. 2017), with `random_seed`
    for the SVD.
    """
    sides = zip((source, target), lines.T, strict=True)
    matrix = sparse.vstack(
        [
            build_presence_matrix(
                side, np.column_stack([line_indices, line_indices + 1]), side.tokens, len(side.counts)
            ).T.tocsr()[: _count_embedded_words(side)]
            for side, line_indices in sides
        ],
        format="csr",
    )
    word_norms, line_norms = (np.sqrt(1 + matrix.sum(axis=axis)) for axis in (1, 0))
    matrix.data /= word_norms.repeat(np.diff(matrix.indptr))
    matrix.data /= line_norms[matrix.indices]
    if len(lines) > _MAX_SENTENCE_ID_COUNT:
        matrix = sketch_columns(matrix, _MAX_SENTENCE_ID_COUNT, random_seed)
    left, _ = compute_truncated_svd(
        matrix, _SENTENCE_ID_DIMENSIONS, random_seed, 1, _SENTENCE_ID_OVERSAMPLING
    )
    vectors = normalize_rows(left)
    return vectors[: _count_embedded_words(source)], vectors[_count_embedded_words(source) :]


def sketch_columns(matrix: sparse.csr_array, column_count: int, random_seed: int) -> sparse.csr_array:
    """Return `matrix` folded into `column_count` columns, with signs drawn with `random_seed`.

    This count sketch preserves the rows' dot products in expectation, and bounds the SVD's dense basis, which
    has one row per column. The result reuses the arrays of `matrix`, and may contain duplicate entries.
    """
    signs = np.random.default_rng(random_seed).choice(np.array([-1, 1], np.int8), matrix.shape[1])
    matrix.data *= signs[matrix.indices]
    matrix.indices %= column_count
    return sparse.csr_array((matrix.data, matrix.indices, matrix.indptr), (matrix.shape[0], column_count))


def _count_embedded_words(corpus: Corpus) -> int:
    return int(np.clip(corpus.count_frequent_words(_MIN_WORD_FREQUENCY), 1, _MAX_WORD_COUNT))
