from itertools import pairwise

import networkx as nx
import numpy as np
import pytest

from helpers.synthetic_data import build_corpus, generate_parallel_text
from wahei.corpus import centrality


def test_bigram_graph_has_no_duplicate_edge_and_none_across_sentences():
    text = build_corpus("a b a a। c d", "e")
    edges = {
        text.vocabulary[i] + text.vocabulary[j]
        for i, j in zip(*centrality.build_bigram_graph(text).nonzero(), strict=True)
    }
    assert edges == {"ab", "ba", "cd", "dc"}
    scores = centrality.compute_word_scores(text)
    assert scores.get_scores("abe?", "degree").tolist() == [0.25, 0.25, 0, 0]
    assert scores.get_scores("a", "frequency") == pytest.approx([3 / 7])


def test_centralities_match_networkx(monkeypatch):
    monkeypatch.setattr(centrality, "_TOKENS_PER_BLOCK", 500)
    lines, _, _ = generate_parallel_text(300)
    reference = nx.Graph(edge for line in lines for edge in pairwise(line[:-1].split()) if edge[0] != edge[1])
    scores = centrality.compute_word_scores(build_corpus(*lines))
    degrees = np.array(list(nx.degree_centrality(reference).values()))
    assert scores.get_scores(reference, "degree") == pytest.approx(degrees / degrees.sum())
    eigenvector = nx.eigenvector_centrality(reference, tol=1e-12, max_iter=1000)
    assert scores.get_scores(eigenvector, "eigenvector") == pytest.approx(
        list(eigenvector.values()), abs=1e-7
    )


def test_pagerank_matches_networkx_with_isolated_node():
    lines, _, _ = generate_parallel_text(200)
    reference = nx.Graph(edge for line in lines for edge in pairwise(line[:-1].split()) if edge[0] != edge[1])
    reference.add_node("alone")
    expected = nx.pagerank(reference, tol=1e-13, max_iter=1000)
    scores = centrality.compute_word_scores(build_corpus(*lines, "alone"))
    assert scores.get_scores(expected, "pagerank") == pytest.approx(list(expected.values()), abs=1e-9)
