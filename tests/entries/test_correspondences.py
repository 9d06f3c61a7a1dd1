from math import log, prod
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wahei.entries.correspondences import Correspondences, KeyWeights
from wahei.entries.evidence import WORD_CONFIDENCE
from wahei.entries.lexemes import Lemmas, Lexemes
from wahei.entries.term_table import TermTable
from wahei.entries.word_table import WordTable
from wahei.phrases.ngrams import to_terms
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary

PAIRS = {
    "slowly": "lentamente", "sadly": "tristemente", "truly": "veramente",
    "speak": "parlare", "sing": "cantare", "eat": "mangiare",
}  # fmt: skip


def build_lemmas(words):
    table = WordTable(Vocabulary.from_normalized(words, TextSettings("xx")), words)
    return Lemmas.from_ids(table, np.arange(len(words), dtype=np.int32), np.full(len(words), 4, np.float32))


def extract_features(query_id, target_ids):
    """Return the features of `target_ids` as translations of `query_id`. All `PAIRS` have the weight 1."""
    source, target = build_lemmas(list(PAIRS)), build_lemmas(list(PAIRS.values()))
    ids = np.arange(len(PAIRS), dtype=np.int32)
    lexemes = Lexemes(to_terms(ids), source.counts, source.counts, ids)
    spans = TermTable(ids, to_terms(ids), np.ones((len(ids), WORD_CONFIDENCE + 1), np.float32))
    evidence = SimpleNamespace(spans=spans, source=SimpleNamespace(left_contexts=0 * ids))
    rows = TermTable(np.full(len(target_ids), query_id), to_terms(np.array(target_ids)), np.empty(0))
    statistics = Correspondences.from_evidence(evidence, lexemes, source, target)
    return dict(statistics.extract_features(rows, lexemes, target))


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1), st.integers(0, 4))
def test_sum_others_equals_sum_over_the_other_queries(rows, key):
    keys, weights = np.array(rows).T
    table = KeyWeights.from_keys(keys.astype(np.uint64), weights.astype(np.float32))
    expected = [np.delete(weights * (keys == key), index).sum() for index in range(len(rows))]
    assert table.sum_others(np.arange(len(rows)), np.full(len(rows), key, np.uint64)).tolist() == expected


def test_suffix_association_excludes_the_headword_itself():
    # Two other headwords end in -ly. Of all other translations, two end in -nte and three in -are.
    expected = [log((2 + 1.5) / (2 * 2.5 / 7 + 1.5)), log((0 + 1.5) / (2 * 3.5 / 7 + 1.5))]
    features = extract_features(0, [0, 3])
    assert features["3-letter suffix by 2-letter ending"] == pytest.approx(expected, abs=1e-5)
    assert features["translates other headwords"] == pytest.approx([0, log(4)])


def test_expected_length_follows_the_mean_ratio():
    ratio = prod(len(translation) / len(word) for word, translation in PAIRS.items()) ** (1 / 7)
    features = extract_features(1, [1, 3])  # sadly: tristemente, parlare
    assert features["longer than expected"] == pytest.approx([log(11 / (5 * ratio)), 0], abs=1e-5)
    assert features["shorter than expected"] == pytest.approx([0, log(5 * ratio / 7)], abs=1e-5)
