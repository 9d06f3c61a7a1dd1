"""Selection of the words and phrases that are headwords."""

import numpy as np

from wahei.entries.candidates import Direction
from wahei.entries.evidence import compute_cohesion, find_compounds
from wahei.entries.term_table import TermTable
from wahei.entries.text_index import TextIndex, get_by_word
from wahei.phrases.extraction import COOCCURRING
from wahei.phrases.ngrams import PADDING, get_last_words, get_lengths
from wahei.phrases.token_spans import Separator
from wahei.utils.arrays import Floats, Ints

_MAX_BOUND_FRACTION = 0.9
_FUNCTION_WORD_COUNT, _MAX_FUNCTION_WORD_LENGTH = 150, 5
_MIN_COMPOUND_COUNT, _MIN_PHRASE_COUNT = 3, 4
_MIN_COHESION, _MIN_COHESION_WITH_FUNCTION_WORD = 0.15, 0.35
_MIN_SPECIFICITY = 0.4
_MAX_EXTENDED_FRACTION = 0.7


def find_headwords(direction: Direction, translations: TermTable) -> np.ndarray:
    """Return by query of `direction` whether it is a headword, excluding fragments and arbitrary n-grams.

    `translations` are the ranked translations of the queries.
    """
    lexemes, text = direction.lexemes, direction.evidence.source
    word_count, phrase_ids = len(text.corpus.counts), direction.evidence.phrase_ids
    is_entry = np.ones(len(lexemes.queries), bool)
    is_entry[:word_count] = ~text.is_clitic & (text.bound_fractions < _MAX_BOUND_FRACTION)

    query_ids = word_count + np.arange(len(phrase_ids))
    terms, counts = lexemes.queries[query_ids], lexemes.text_counts[query_ids]
    lengths = direction.source_lemmas.table.hashes.lengths[:word_count]
    is_function_word = (np.arange(word_count) < _FUNCTION_WORD_COUNT) & (lengths <= _MAX_FUNCTION_WORD_LENGTH)
    edges = np.column_stack([terms[:, 0], get_last_words(terms)])
    # A phrase is a collocation, or else has a one-word translation.
    cohesion = compute_cohesion(text, phrase_ids)
    is_lexicalized = (cohesion >= _MIN_COHESION) | (
        _compute_specificity(direction, translations)[query_ids] >= _MIN_SPECIFICITY
    )
    is_phrase = (
        (counts >= _MIN_PHRASE_COUNT)
        & (~is_function_word[edges].any(axis=1) | (cohesion >= _MIN_COHESION_WITH_FUNCTION_WORD))
        & ~get_by_word(text.is_clitic, terms if text.has_enclitics else edges).any(axis=1)
        & is_lexicalized
        & (_compute_extended_fractions(text, phrase_ids) <= _MAX_EXTENDED_FRACTION)
    )
    is_compound = find_compounds(text)[phrase_ids] & ~get_by_word(text.is_clitic, terms).any(axis=1)
    is_compound &= (counts >= _MIN_COMPOUND_COUNT) & _is_delimited(text, phrase_ids)
    is_entry[query_ids] = is_phrase | is_compound
    return is_entry & lexemes.is_headword


def _compute_specificity(direction: Direction, translations: TermTable) -> Floats:
    """Return by query the fraction of its best one-word translation's occurrences that are aligned to it."""
    best = translations[translations.starts]
    best = best[best.terms[:, 1] == PADDING]
    lexemes, lemmas, spans = direction.lexemes, direction.target_lemmas, direction.evidence.spans
    spans = spans[(spans.terms[:, 1] == PADDING) & lexemes.is_phrase[spans.ids]]
    rows = lexemes.headword_ids[spans.ids], lemmas.lemmatize(spans.terms), spans.values[:, [COOCCURRING]]
    best_terms = lemmas.lemmatize(best.terms)
    weights = TermTable.from_rows([rows]).get(best.ids, best_terms)[0]
    specificity = np.zeros(len(lexemes.queries), np.float32)
    specificity[best.ids] = weights / (get_by_word(lemmas.lexeme_counts, best_terms[:, 0]) + 1)
    return specificity


def _compute_extended_fractions(text: TextIndex, phrase_ids: Ints) -> Floats:
    """Return the largest fraction of each phrase's occurrences that the same word precedes or follows.

    The three most frequent words are excluded, because articles regularly precede terms.
    """
    phrases, tokens = text.phrases.select(phrase_ids), text.corpus.tokens
    rows = np.repeat(np.arange(len(phrase_ids)), phrases.counts)
    ends = phrases.positions + get_lengths(phrases.terms)[rows]
    largest = np.zeros(len(phrase_ids), np.float32)
    for gaps, neighbors in ((phrases.positions - 1, phrases.positions - 1), (ends - 1, ends)):
        words = tokens.take(neighbors, mode="clip")
        is_counted = (text.separators[gaps] != Separator.BOUNDARY) & (words >= 3)
        keys, counts = np.unique(rows[is_counted] << 32 | words[is_counted], return_counts=True)
        np.maximum.at(largest, keys >> 32, counts.astype(np.float32))
    return largest / phrases.counts


def _is_delimited(text: TextIndex, phrase_ids: Ints) -> np.ndarray:
    """Return whether most occurrences of each of `phrase_ids` are not part of a longer hyphenated word."""
    phrases = text.phrases.select(phrase_ids)
    is_hyphen = text.separators == Separator.HYPHEN
    before, after_two, after_three = (
        phrases.sum_over_occurrences(is_hyphen, offset) for offset in (-1, 1, 2)
    )
    return 2 * (before + np.where(get_lengths(phrases.terms) == 2, after_two, after_three)) < phrases.counts
