"""Regularities between all headwords and their best word-level translations, which need no seeds.

A headword's ending, paradigm and context indicate its part of speech, and so do a translation's affixes.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wahei.entries.evidence import WORD_CONFIDENCE, Evidence
from wahei.entries.lexemes import Lemmas, Lexemes
from wahei.entries.term_table import TermTable
from wahei.entries.text_index import get_by_word
from wahei.morphology.substrings import SubstringHashes
from wahei.phrases.ngrams import PADDING, Terms
from wahei.utils.arrays import Floats, Hashes, Ints
from wahei.utils.key_index import KeyIndex

# The properties of a headword that are associated with each affix of a translation.
_ASSOCIATIONS = {
    "2-letter prefix": ("paradigm", "context"),
    "2-letter suffix": ("paradigm", "context"),
    "3-letter suffix": ("2-letter ending", "3-letter ending", "context"),
}
_FULL_WEIGHT_COUNT = 4  # the translation of a rarer headword is less reliable
_SMOOTHING, _MAX_ASSOCIATION = 1.5, 2.5


class KeyWeights(NamedTuple):
    """Each query has a key and a weight."""

    keys: Hashes
    weights: Floats
    key_index: KeyIndex  # of the keys with a weight
    totals: Floats  # by index into those keys, and then 0

    @classmethod
    def from_keys(cls, keys: Hashes, weights: Floats) -> KeyWeights:
        """Return the sums of `weights` by `keys`."""
        index = KeyIndex.from_keys(keys[weights > 0])
        totals = np.bincount(index.ids, weights[weights > 0])[index.ids]
        return cls(keys, weights, index, np.append(totals, 0).astype(np.float32))

    def sum_others(self, query_ids: Ints, keys: Hashes) -> Floats:
        """Return the total weight of each of `keys`, without that of the corresponding one of `query_ids`."""
        own_weights = self.weights[query_ids] * (self.keys[query_ids] == keys)
        return np.maximum(self.totals[self.key_index.find_indices(keys)] - own_weights, 0)


class Correspondences(NamedTuple):
    """Statistics of the one-word headwords, each weighted by the confidence of its best translation."""

    query_lengths: Floats  # in letters
    length_ratio: float  # of a translation to its headword: the geometric mean
    total_weight: float
    by_lemma: KeyWeights  # of the translation
    by_affix: dict[str, KeyWeights]
    by_property: dict[str, KeyWeights]
    by_pair: dict[tuple[str, str], KeyWeights]

    @classmethod
    def from_evidence(
        cls, evidence: Evidence, lexemes: Lexemes, source: Lemmas, target: Lemmas
    ) -> Correspondences:
        """Return the statistics of the `lexemes` of `evidence`, with the lemmas `source` and `target`."""
        best_ids, weights = _find_best_translations(evidence, lexemes, target)
        hashes, query_words = source.table.hashes, lexemes.queries[:, 0]
        inflections = query_words[lexemes.main_inflections]
        properties = {
            "2-letter ending": hashes.suffixes[1, query_words],
            "3-letter ending": hashes.suffixes[2, query_words],
            "paradigm": hashes.suffixes[0, inflections] * (inflections != query_words),
            "context": get_by_word(evidence.source.left_contexts, query_words),
        }
        by_property = {
            name: KeyWeights.from_keys(keys.astype(np.uint64), weights) for name, keys in properties.items()
        }
        affixes = _get_affixes(target.table.hashes, best_ids)
        query_lengths, total_weight = _count_letters(hashes, lexemes.queries), float(weights.sum()) + 1
        log_ratios = np.log(target.table.hashes.lengths[best_ids] / query_lengths)
        return cls(
            query_lengths,
            float(np.exp(weights @ log_ratios / total_weight)),
            total_weight,
            KeyWeights.from_keys(best_ids.astype(np.uint64), weights),
            {name: KeyWeights.from_keys(keys, weights) for name, keys in affixes.items()},
            by_property,
            {
                (affix, name): KeyWeights.from_keys(
                    _join_keys(by_property[name].keys, affixes[affix]), weights
                )
                for affix, names in _ASSOCIATIONS.items()
                for name in names
            },
        )

    def extract_features(
        self, rows: TermTable, lexemes: Lexemes, lemmas: Lemmas
    ) -> Iterator[tuple[str, Floats]]:
        """Yield named features of how well each of `rows` fits the statistics of the other headwords.

        `lexemes` holds the queries, and `lemmas` are those of the target language.
        """
        hashes, word_ids, is_word = lemmas.table.hashes, rows.terms[:, 0], rows.terms[:, 1] == PADDING
        expected_lengths = self.query_lengths[rows.ids] * np.float32(self.length_ratio)
        log_ratios = np.log(_count_letters(hashes, rows.terms) / expected_lengths)
        yield "shorter than expected", np.maximum(-log_ratios, 0)
        yield "longer than expected", np.maximum(log_ratios, 0)
        lemma_keys = lemmas.lemmatize(word_ids).astype(np.uint64)
        other_weights = self.by_lemma.sum_others(lexemes.headword_ids[rows.ids], lemma_keys)
        yield "translates other headwords", is_word * np.log1p(3 * other_weights)

        indices = np.flatnonzero(is_word & lexemes.is_headword[rows.ids] & ~lexemes.is_phrase[rows.ids])
        query_ids = rows.ids[indices]
        for affix, affix_keys in _get_affixes(hashes, word_ids[indices]).items():
            probabilities = (self.by_affix[affix].sum_others(query_ids, affix_keys) + 0.5) / self.total_weight
            for name in _ASSOCIATIONS[affix]:
                property_keys = self.by_property[name].keys[query_ids]
                expected = self.by_property[name].sum_others(query_ids, property_keys) * probabilities
                observed = self.by_pair[affix, name].sum_others(
                    query_ids, _join_keys(property_keys, affix_keys)
                )
                column = np.zeros(len(rows), np.float32)
                column[indices] = np.log((observed + _SMOOTHING) / (expected + _SMOOTHING))
                yield f"{affix} by {name}", column.clip(-_MAX_ASSOCIATION, _MAX_ASSOCIATION)


def _find_best_translations(evidence: Evidence, lexemes: Lexemes, lemmas: Lemmas) -> tuple[Ints, Floats]:
    """Return by query the best of the target `lemmas` and its weight. Only one-word headwords have one."""
    spans = evidence.spans[evidence.spans.values[:, WORD_CONFIDENCE] > 0]
    shares = lexemes.text_counts[spans.ids] / lexemes.pooled_text_counts[spans.ids]
    confidences = (spans.values[:, WORD_CONFIDENCE] * shares)[:, None]
    pooled = TermTable.from_rows(
        [(lexemes.headword_ids[spans.ids], lemmas.lemmatize(spans.terms), confidences)]
    )
    best = pooled.select_top(pooled.values[:, 0], 1)
    best_ids, weights = np.zeros(len(lexemes.queries), np.int32), np.zeros(len(lexemes.queries), np.float32)
    best_ids[best.ids], weights[best.ids] = best.terms[:, 0], best.values[:, 0].clip(max=1)
    return best_ids, weights * np.minimum(lexemes.pooled_text_counts / _FULL_WEIGHT_COUNT, 1)


def _get_affixes(hashes: SubstringHashes, word_ids: Ints) -> dict[str, Hashes]:
    rows = hashes.prefixes[1], hashes.suffixes[1], hashes.suffixes[2]
    return {name: row[word_ids].astype(np.uint64) for name, row in zip(_ASSOCIATIONS, rows, strict=True)}


def _join_keys(first: Hashes, second: Hashes) -> Hashes:
    return first << np.uint64(32) | second


def _count_letters(hashes: SubstringHashes, terms: Terms) -> Floats:
    return np.sum([hashes.lengths[column] * (column != PADDING) for column in terms.T], 0, np.float32)
