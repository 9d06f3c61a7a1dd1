import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logit

import wahei
from helpers.synthetic_languages import build_corpus_index, generate_language_pair
from wahei.dictionary.pair_array import PairArray
from wahei.induction.collection import collect_evidence
from wahei.induction.ranker import rank_candidates, score_candidates
from wahei.utils.logistic import fit_bounded_logistic

PAIR = generate_language_pair(600, 120)
WARNING = "too little evidence"


@pytest.fixture
def induce(write_file):
    def induce(source, target, seeds=None, **options):
        paths = write_file("source.txt", "\n".join(source)), write_file("target.txt", "\n".join(target))
        return wahei.induce(*paths, seeds, source_lang="xx", target_lang="yy", **options)

    return induce


def get_first_confidences(model, words):
    return np.array([candidates[0].score for candidates in model.translate(words) if candidates])


def test_parallel_text_without_seeds_is_confident_and_gives_no_warning(induce, caplog):
    model = induce(PAIR.source, PAIR.target, parallel=True)
    words = list(dict(PAIR.words))
    word_ids = [word_id for word in words if (word_id := model.source_words.find(word)) is not None]
    assert np.median(model.forward.confidence[model.forward.starts[word_ids]]) > 0.8
    # An entry's confidence also covers its citation form, about which there are no seeds here.
    assert np.median(get_first_confidences(model, words)) > 0.5
    assert WARNING not in caplog.text


def test_text_without_evidence_gets_low_confidences_and_a_warning(induce, caplog):
    tokens = " ".join(PAIR.target).split()
    random.Random(0).shuffle(tokens)
    target = [" ".join(tokens[start : start + 8]) for start in range(0, len(tokens), 8)]
    confidences = get_first_confidences(induce(PAIR.source, target), list(dict(PAIR.words)))
    assert confidences.max() < 0.8
    assert confidences.mean() < 0.2
    assert WARNING in caplog.text


@pytest.mark.parametrize("seeds", [[], PAIR.words[::2]])
def test_word_seen_once_or_twice_stays_below_high_confidence(induce, seeds):
    source, target = ["zebra", "quartz", "quartz"], ["фух", "шиц", "шиц"]
    model = induce(PAIR.source + source, PAIR.target + target, seeds, parallel=True)
    once, twice = (candidates[0] for candidates in model.translate(["zebra", "quartz"]))
    assert (once.word, twice.word) == ("фух", "шиц")
    assert once.score < twice.score < 0.8


def test_seeds_that_the_text_contradicts_lower_other_words_confidence(induce):
    words = list(dict(PAIR.words[1::2]))
    matched = PAIR.words[::4]
    unmatched = [(word, "щ" + translation) for word, translation in PAIR.words[2::4]]
    before, after = (
        get_first_confidences(induce(PAIR.source, PAIR.target, seeds, parallel=True), words).mean()
        for seeds in (matched, matched + unmatched)
    )
    assert after < before - 0.15


def test_calibration_keeps_the_order_of_each_words_candidates():
    sides = build_corpus_index(*PAIR.source), build_corpus_index(*PAIR.target)
    evidence = collect_evidence(
        *sides, len(PAIR.source), PairArray.create_empty(), PairArray.create_empty(), 0
    ).forward
    (pool, scores), (_, confidence) = score_candidates(evidence, 0), rank_candidates(evidence, 0)
    order = pool.argsort_by_source(scores)
    assert (np.diff(confidence[order])[np.diff(pool.source[order]) == 0] <= 0).all()
    assert (pool.argsort_by_source(confidence)[pool.starts] == order[pool.starts]).all()


@given(st.integers(5, 60), st.floats(0.7, 1), st.floats(-3, 3))
def test_bounded_logistic_intercept_reproduces_positive_rate(positive_count, ceiling, offset):
    labels = np.arange(100) < positive_count
    [intercept] = fit_bounded_logistic(np.ones((100, 1)), labels, np.ones(100), ceiling, np.zeros(1), offset)
    assert offset + intercept == pytest.approx(logit(positive_count / 100 / ceiling), abs=1e-3)
