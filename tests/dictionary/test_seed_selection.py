import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_data import build_vocabulary
from wahei.corpus.word_scores import WordScores
from wahei.dictionary.seed_selection import (
    compute_comparability,
    compute_pair_weights,
    compute_ridge_penalty,
    rank_seeds,
    select_one_to_one,
    select_seed_ids,
)


@given(st.floats(1e-6, 1), st.floats(1e-6, 1))
def test_compute_comparability_is_proportional_to_equation_4_8(first, second):
    low, high = sorted((first, second))
    equation_value = (low / (high * 100) * first + low / (high * 100) * second) / 2
    assert compute_comparability(np.array([first]), np.array([second]))[0] == pytest.approx(
        100 * equation_value
    )


def test_ranking_penalty_and_weights_match_hand_computed_values():
    source = WordScores(
        build_vocabulary("a b c"), dict.fromkeys(["degree", "frequency"], np.array([0.6, 0.3, 0.1]))
    )
    target = WordScores(
        build_vocabulary("x y z"), dict.fromkeys(["degree", "frequency"], np.array([0.06, 0.3, 0.2]))
    )
    candidates, scores = [("c", "z"), ("b", "y"), ("a", "x")], (source, target)
    assert [word for word, _ in rank_seeds(candidates, scores, "frequency")] == ["a", "b", "c"]
    assert [word for word, _ in rank_seeds(candidates, scores, "degree")] == [
        "b",
        "c",
        "a",
    ]  # 0.3, 0.075, 0.033
    assert compute_ridge_penalty(candidates, scores, "degree") == pytest.approx(0.1 + 0 + 0.54)
    assert compute_pair_weights(candidates, scores, "degree") == pytest.approx(
        np.array([0.5, 1, 0.1]) / (1.6 / 3)
    )


def test_select_seed_ids_gives_each_source_its_most_frequent_unassigned_translation():
    ranked_ids = np.array([[2, 7], [0, 4], [1, 3], [0, 3], [1, 5], [3, 5]])
    assert select_seed_ids(ranked_ids, 9).tolist() == [[2, 7], [0, 3], [1, 5]]
    assert select_seed_ids(ranked_ids, 2).tolist() == [[2, 7], [0, 3]]
    assert select_seed_ids(ranked_ids, None).tolist() == ranked_ids.tolist()


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1, unique=True))
def test_select_one_to_one_is_a_maximal_matching_independent_of_order(pairs):
    selected = select_one_to_one(np.array(pairs)).tolist()
    sources, targets = map(set, zip(*selected, strict=True))
    assert len(sources) == len(targets) == len(selected)
    assert all(source in sources or target in targets for source, target in pairs)
    assert select_one_to_one(np.array(pairs[::-1])).tolist() == selected[::-1]
