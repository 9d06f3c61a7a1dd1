from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei.corpus.corpus import Corpus
from wahei.phrases.extraction import EXACT, Occurrences, extract_spans
from wahei.phrases.links import Links
from wahei.phrases.ngrams import PADDING, PhraseIndex
from wahei.phrases.token_spans import Separator, TokenLocator
from wahei.text.settings import TextSettings


def locate(lines, language):
    return TokenLocator(Corpus.from_lines(lines, TextSettings(language))).locate_all(lines)


@pytest.mark.parametrize(
    ("language", "line", "expected"),
    [
        ("en", "A well-known e-mail, Sir.", ["A", "well", "known", "e-mail", "Sir"]),
        ("en", "Don’t  go", ["Don’t", "go"]),
        ("fr", "cafe\u0301 l'eau", ["cafe\u0301", "l", "eau"]),
        ("en", "cafe\u0301 don't", ["cafe\u0301", "don't"]),
        ("th", "ฉันกินข้าว", ["ฉัน", "กิน", "ข้าว"]),
    ],
)
def test_token_locator_finds_the_raw_spelling(language, line, expected):
    spans = locate(["", line], language)
    assert [line[start:end] for start, end in zip(spans.starts, spans.ends, strict=True)] == expected


def test_token_locator_classifies_separators_and_case():
    spans = locate(["Un ex-capo dell'Italia, poi"], "it")
    names = ["SPACE", "HYPHEN", "SPACE", "APOSTROPHE", "BOUNDARY", "BOUNDARY"]
    assert [Separator(code).name for code in spans.separators] == names
    assert np.flatnonzero(spans.is_capitalized).tolist() == [0, 4]


@given(st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=6), min_size=1, max_size=8))
def test_phrase_index_counts_repeated_ngrams_within_lines(lines):
    tokens = np.concatenate(lines).astype(np.int32)
    separators = np.zeros(len(tokens), np.uint8)
    separators[np.cumsum(list(map(len, lines))) - 1] = Separator.BOUNDARY
    index = PhraseIndex.from_tokens(tokens, separators)
    counts = Counter(
        tuple(line[start : start + length])
        for line in lines
        for length in (2, 3)
        for start in range(len(line) - length + 1)
    )
    actual = {
        tuple(term[term != PADDING].tolist()): count
        for term, count in zip(index.terms, index.counts, strict=True)
    }
    assert actual == {ngram: count for ngram, count in counts.items() if count > 1}


@pytest.mark.parametrize(("has_boundary", "expected_whole"), [(False, 0.9 * 0.8), (True, None)])
def test_extract_spans_weights_a_span_by_its_posteriors(has_boundary, expected_whole):
    links = Links(np.array([0, 0]), np.array([1, 2]), np.array([0.9, 0.8]), np.array([0.6, 0.4]))
    occurrences = Occurrences(np.array([0, 1]), np.array([0]), np.array([1]))
    is_boundary = np.array([False, has_boundary, True])
    spans = extract_spans(occurrences, links, np.ones(1), np.array([7, 8, 9]), is_boundary, np.array([9]))
    weights = dict(zip(map(tuple, spans.targets.tolist()), spans.weights[:, EXACT], strict=True))
    assert weights[8, PADDING, PADDING] == pytest.approx(0.9 * 0.2)
    assert weights[9, PADDING, PADDING] == pytest.approx(0.1 * 0.8)
    assert weights.get((8, 9, PADDING)) == pytest.approx(expected_whole)
