import re
from functools import cache

import numpy as np
import pytest
from anyascii import anyascii
from hypothesis import given
from hypothesis import strategies as st

from helpers.synthetic_languages import build_corpus_index, generate_language_pair
from wahei.text.romanization import compute_phonetic_keys, romanize_words
from wahei.transliteration.candidates import find_transliteration_candidates
from wahei.transliteration.model import TransliterationModel


def test_score_pairs_sums_over_all_edit_paths():
    source, target = build_corpus_index("dokta"), build_corpus_index("daktar")
    model = TransliterationModel.from_prior(source, target)

    @cache
    def compute_odds(left, right):
        total = float(not left and not right)
        for source_step, target_step in ((1, 1), (1, 0), (0, 1)):
            if len(left) >= source_step and len(right) >= target_step:
                edit = model.edits[ord(left[0]) if source_step else 0, ord(right[0]) if target_step else 0]
                total += edit * compute_odds(left[source_step:], right[target_step:])
        return total

    log_odds = model.score_pairs(np.array([0]), np.array([0]))
    assert np.exp(log_odds.whole[0]) == pytest.approx(compute_odds("dokta", "daktar") + 1e-6, rel=1e-4)
    best = max(compute_odds("dokta", "daktar"[:end]) for end in range(1, 7))
    assert np.exp(log_odds.with_target_suffix[0]) == pytest.approx(best + 1e-6, rel=1e-4)


def test_fit_pairs_learns_sound_change_from_mostly_unrelated_pairs():
    words = [word for word, _ in generate_language_pair(1).words]
    target_words = [word.replace("l", "r") for word in words[:70]] + [word[::-1] for word in words[70:]]
    source, target = (
        build_corpus_index(*words, "lalilo"),
        build_corpus_index(*target_words, "rariro", "nanino"),
    )
    rows, last_id = np.arange(len(words)), len(words)
    model = TransliterationModel.from_prior(source, target).fit_pairs(rows, rows)
    changed, unrelated = model.score_pairs(
        np.array([last_id, last_id]), np.array([last_id, last_id + 1])
    ).whole
    assert changed > 4 > 0 > unrelated


def test_find_transliteration_candidates_matches_across_scripts():
    source, target = build_corpus_index("imphal doctor water"), build_corpus_index("ঈশিং ডাক্তর ইম্ফাল")
    pool = find_transliteration_candidates(source, target)
    candidates = {(source.words[left], target.words[right]) for left, right in np.column_stack(pool.pairs)}
    assert {("imphal", "ইম্ফাল"), ("doctor", "ডাক্তর")} <= candidates
    assert ("water", "ঈশিং") not in candidates


def test_phonetic_keys_are_equal_for_loanwords():
    assert compute_phonetic_keys(romanize_words(["Doctor", "डाक्टर", "১১"])) == ["tktr", "tktr", "11"]


@given(st.lists(st.text(st.characters(exclude_characters="\n")), min_size=1))
def test_romanize_words_matches_anyascii(words):
    assert romanize_words(words) == [re.sub("[^a-z0-9]", "", anyascii(word).lower()) for word in words]


def test_phonetic_keys_collapse_repeated_consonants_but_not_digits_or_words():
    assert compute_phonetic_keys(["bubble", "lull", "", "100"]) == ["pl", "l", "", "100"]
