"""The bigram graph of a corpus and its centralities (thesis §4.4.1 and §7.2)."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import eigsh

from wahei.corpus.corpus import Corpus
from wahei.corpus.word_scores import WordScores
from wahei.utils.arrays import Floats
from wahei.utils.errors import WaheiError

_TOKENS_PER_BLOCK = 10_000_000
_DAMPING = 0.85
_MAX_PAGERANK_ITERATIONS = 150  # the error is at most _DAMPING ** 150 < 1e-10


def compute_word_scores(corpus: Corpus) -> WordScores:
    """Return the relative frequency and the three centralities of each word of `corpus`."""
    graph = build_bigram_graph(corpus)
    if not graph.nnz:
        raise WaheiError("cannot build a bigram graph: the corpus has no two distinct adjacent words")
    return WordScores(
        corpus.vocabulary,
        {
            "frequency": corpus.counts / corpus.counts.sum(),
            "degree": compute_degree_centrality(graph),
            "eigenvector": compute_eigenvector_centrality(graph),
            "pagerank": compute_pagerank(graph),
        },
    )


def build_bigram_graph(corpus: Corpus) -> sparse.csr_array:
    """Return the symmetric 0/1 adjacency matrix of the bigrams of `corpus`.

    It has no self-loops, and no edge crosses a sentence boundary.
    """
    word_count = len(corpus.vocabulary)
    first, second = corpus.tokens[:-1], corpus.tokens[1:]
    is_edge = first != second
    is_edge[corpus.sentence_starts[1:-1] - 1] = False
    graph = sparse.csr_array((word_count, word_count), dtype=bool)
    for start in range(0, len(is_edge), _TOKENS_PER_BLOCK):
        block = slice(start, start + _TOKENS_PER_BLOCK)
        endpoints = first[block][is_edge[block]], second[block][is_edge[block]]
        graph += sparse.csr_array(
            (np.ones(len(endpoints[0]), bool), endpoints), shape=(word_count, word_count)
        )
    return (graph + graph.T).astype(np.float64)


def compute_degree_centrality(graph: sparse.csr_array) -> Floats:
    """Return the degree of each node of `graph`, normalized to sum to 1."""
    return np.diff(graph.indptr) / graph.nnz


def compute_eigenvector_centrality(graph: sparse.csr_array) -> Floats:
    """Return the non-negative leading eigenvector of `graph`, with unit norm."""
    _, eigenvectors = eigsh(graph, k=1, which="LA", v0=np.ones(graph.shape[0]), tol=1e-10)
    return np.abs(eigenvectors[:, 0])


def compute_pagerank(graph: sparse.csr_array) -> Floats:
    """Return the PageRank of each node of `graph`, by power iteration. The values sum to 1."""
    degrees = np.diff(graph.indptr)
    ranks = np.full(len(degrees), 1 / len(degrees))
    for _ in range(_MAX_PAGERANK_ITERATIONS):
        propagated = _DAMPING * (graph @ (ranks / np.maximum(degrees, 1)))
        previous, ranks = ranks, propagated + (1 - propagated.sum()) / len(degrees)
        if np.abs(ranks - previous).sum() < 1e-10:
            break
    return ranks
