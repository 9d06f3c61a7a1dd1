import numpy as np

from helpers.synthetic_data import build_vectors
from wahei.evaluation.sentence_retrieval import compute_retrieval_ranks


def test_sentence_retrieval_ranks_match_hand_calculation():
    source, target = build_vectors("a b c", np.eye(3)), build_vectors("x y z", np.eye(3))
    pairs = [("A a b.", "x x y"), ("c", "y z z unknown"), ("b", "z x"), ("unknown", "y")]
    ranks = compute_retrieval_ranks(source, target, pairs)
    assert ranks["nn"].tolist() == [1, 1, 4, np.inf]
    assert ranks["csls"][[0, 3]].tolist() == [1, np.inf]
