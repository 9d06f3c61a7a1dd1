import numpy as np
import pytest

from helpers.synthetic_data import build_vectors
from wahei.evaluation.bidirectional import evaluate_direction, score_both_directions, score_model
from wahei.models.shared_space import SharedSpace

TEST_PAIRS = [("a", "x"), ("b", "y"), ("c", "x")]


@pytest.fixture
def space():
    return SharedSpace.from_aligned(build_vectors("a b c", np.eye(3)), build_vectors("x y z", np.eye(3)))


@pytest.mark.parametrize(("direction", "expected_words"), [("forward", ["a", "c"]), ("reverse", ["x"])])
def test_evaluate_direction_orients_test_and_excluded_pairs(space, direction, expected_words):
    model, result = evaluate_direction(space, TEST_PAIRS, direction, excluded=[("B", "Y")])
    assert result.words == expected_words
    assert model.source_words[0] == expected_words[0]


def test_score_both_directions_samples_max_words(space):
    scores = score_both_directions(space, TEST_PAIRS, 1)
    assert [scores[direction]["words"] for direction in ("forward", "reverse")] == [1, 1]


def test_score_model_scores_each_direction_and_retrieval(space):
    scores = score_model(space, TEST_PAIRS, TEST_PAIRS, [("a b", "x y"), ("c", "z")])
    for retrieval in ("csls", "nn"):
        assert scores["induction"]["forward"][retrieval]["p_at_1"] == 66.67
        assert scores["induction"]["reverse"][retrieval]["p_at_1"] == 100
        assert scores["sentence_retrieval"]["reverse"][retrieval]["p_at_1"] == 100
