from dataclasses import dataclass
from math import inf
from types import SimpleNamespace

import pytest

import wahei
from helpers.synthetic_data import build_vocabulary, generate_rotated_pair
from wahei import WaheiError
from wahei.dictionary.translator import Candidate
from wahei.evaluation.bli import evaluate_bli


@dataclass
class ConstantTranslator:
    """Gives every known word the same candidates."""

    source_words = build_vocabulary("a b c d taught")
    target_words = build_vocabulary("u v w x y z d")
    seeds = (("Taught", "u"),)

    def translate(self, words, k):
        candidates = [Candidate(word, 0) for word in "uvwxyz"[:k]]
        return [candidates if word in self.source_words.words else [] for word in words]


def test_evaluate_bli_matches_hand_calculation():
    gold = [("a", "u"), ("A", "U"), ("b", "z"), ("b", "v"), ("c", "z"), ("d", "d"), ("unknown", "u")]
    summary = evaluate_bli(ConstantTranslator(), [*gold, ("taught", "u"), ("ice cream", "u")]).summarize()
    del summary["intervals"]
    assert summary == {
        "p_at_1": 20,
        "p_at_5": 40,
        "mrr": 33.33,  # (1 + 1/2 + 1/6) / 5
        "coverage": 80,
        "covered": {"p_at_1": 25, "p_at_5": 50, "mrr": 41.67},
        "copy_baseline": 20,
        "words": 5,
        "seed_words_left_out": 1,
        "pairs_not_scored": {"more than one word": 1},
    }


def test_evaluate_bli_excludes_other_forms_of_seed_stem():
    stemmed = ConstantTranslator()
    stemmed.source_words = ConstantTranslator.source_words.with_variants({"teach": "taught"})
    stemmed.seeds = (("teach", "u"),)
    assert evaluate_bli(stemmed, [("a", "u"), ("taught", "u")]).words == ["a"]


def test_evaluate_bli_rejects_test_set_of_only_seeds():
    with pytest.raises(WaheiError, match="among the model's seeds"):
        evaluate_bli(ConstantTranslator(), [("taught", "u")])


def test_space_ranks_equal_ranks_of_translations():
    source, target, pairs = generate_rotated_pair(words=300, noise=0.5)
    space = wahei.align(source, target, pairs[:100], method="vecmap-supervised")
    word, translation = pairs[100]
    hyphenated = f"{word[0]}-{word[1:]}"  # translated through its base word
    gold = [*pairs[101:], (hyphenated, translation), ("unknown", translation), (pairs[101][0], "unknown")]
    members = {name: getattr(space, name) for name in ("source_words", "target_words", "seeds", "translate")}
    expected = evaluate_bli(SimpleNamespace(**members), gold).ranks.tolist()
    assert {1, 2, 10, inf} <= set(expected)
    assert evaluate_bli(space, gold).ranks.tolist() == expected
