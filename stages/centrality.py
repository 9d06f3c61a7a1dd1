"""Build each language's bigram graph, and compute the centrality of its words."""

from wahei.corpus.centrality import compute_word_scores
from wahei.corpus.corpus import Corpus

from .common import CENTRALITY, CORPUS, SIDES, run_stage


def compute_centrality() -> None:
    """Save the frequency and centrality scores of both corpora."""
    for side in SIDES:
        compute_word_scores(Corpus.load(CORPUS / side)).save(CENTRALITY / side)


if __name__ == "__main__":
    run_stage(compute_centrality)
