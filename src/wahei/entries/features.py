"""Each candidate as numbers, and as hashed indicators of its affixes and function words."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from wahei.entries.candidates import Candidates, Direction
from wahei.entries.evidence import WORD_CONFIDENCE
from wahei.entries.fragments import FUNCTION_WORD_COUNT, Extensions
from wahei.entries.stem_weights import compute_stem_weights
from wahei.entries.term_table import TermTable
from wahei.entries.text_index import get_by_word
from wahei.phrases.ngrams import PADDING, get_last_words, get_lengths, has_any_word
from wahei.utils.arrays import Floats, Ints

CLASS_COUNT = 3
HEADWORD, INFLECTED, PHRASE = range(CLASS_COUNT)  # the classes of queries
INDICATOR_BITS = 20

_FLOOR = 0.01
_MULTIPLIER = 0x9E3779B1

type _Columns = Iterator[tuple[str, np.ndarray]]


class Features(NamedTuple):
    """Each array has a column or an item for each of `rows`."""

    rows: TermTable
    classes: Ints
    names: list[str]
    matrix: Floats  # a row for each of `names`
    word_confidences: Floats  # from the word-level ranker, or for a phrase from the alignment
    fragments: tuple[Ints, Ints]  # rows of fragments, and of their wholes
    indicators: Ints  # a row of hashes for each kind of indicator


def compute_features(direction: Direction, candidates: Candidates) -> Features:
    """Return the features of `candidates` in `direction`."""
    rows, lexemes = candidates.rows, direction.lexemes
    word_classes = np.where(lexemes.is_headword[rows.ids], HEADWORD, INFLECTED)
    classes = np.where(lexemes.is_phrase[rows.ids], PHRASE, word_classes).astype(np.int8)
    lengths = direction.target_lemmas.table.hashes.lengths
    last_words = get_last_words(rows.terms)
    # The longer of a phrase's outer words is taken for its head.
    heads = np.where(lengths[rows.terms[:, 0]] >= lengths[last_words], rows.terms[:, 0], last_words)
    target_counts = direction.evidence.target.count_terms(rows.terms)
    extensions = Extensions.from_candidates(direction, candidates)
    columns = {
        name: np.asarray(values, np.float32)
        for part in (
            _extract_alignment_features(direction, candidates, target_counts),
            extensions.extract_features(rows, candidates.headword_ids),
            _extract_stem_features(direction, candidates, heads),
            _extract_target_features(direction, rows, heads, last_words, target_counts),
            direction.correspondences.extract_features(rows, lexemes, direction.target_lemmas),
        )
        for name, values in part
    }
    return Features(
        rows,
        classes,
        list(columns),
        np.stack(list(columns.values())),
        _estimate_confidences(direction, candidates, classes),
        extensions.find_fragments(rows, candidates.headword_ids, direction.target_lemmas),
        _hash_indicators(direction, rows, classes, last_words),
    )


def _estimate_confidences(direction: Direction, candidates: Candidates, classes: Ints) -> Floats:
    """Return each candidate's word-level confidence, or for a phrase its scaled alignment weight."""
    rows, lexemes = candidates.rows, direction.lexemes
    query_confidences = candidates.own_columns[WORD_CONFIDENCE]
    weight, cited, *_ = candidates.cited_columns
    query_weight = np.where(classes == INFLECTED, 0.95, np.where(lexemes.text_counts[rows.ids] > 0, 0.6, 0))
    aligned = 0.5 * np.maximum(weight - 1, 0) / (lexemes.pooled_counts[rows.ids] + 3)
    is_phrase = (classes == PHRASE) | (rows.terms[:, 1] != PADDING)
    return np.where(is_phrase, aligned, query_weight * query_confidences + (1 - query_weight) * cited).astype(
        np.float32
    )


def _compute_scaled_log(values: Floats, floor: float = _FLOOR) -> Floats:
    """Return `log(1 + values / floor)`."""
    return np.log(values * np.float32(1 / floor) + np.float32(1))


def _compute_completeness(exact: Floats, weights: Floats) -> Floats:
    """Return the smoothed log fraction of the aligned `weights` that are `exact` translations."""
    return np.log((exact + 0.3) / (weights + 0.3)).clip(-3, 0)


def _extract_alignment_features(
    direction: Direction, candidates: Candidates, target_counts: Floats
) -> _Columns:
    rows, lexemes, lemmas = candidates.rows, direction.lexemes, direction.target_lemmas
    headword_ids = candidates.headword_ids
    query_counts, pooled_counts = lexemes.counts[rows.ids] + 1, lexemes.pooled_counts[rows.ids] + 1
    is_phrase = rows.terms[:, 1] != PADDING
    yield "constant", np.ones(len(rows))
    yield "source count", np.log(pooled_counts)

    cooccurring, exact, exclusive, short, _, confidence = candidates.own_columns
    yield "own cooccurring", _compute_scaled_log(cooccurring / query_counts)
    yield "own exact", _compute_scaled_log(exact / query_counts)
    yield "own exclusive", _compute_scaled_log(exclusive / query_counts)
    yield "own short", _compute_scaled_log(short, 0.02)
    yield "own of target", _compute_scaled_log(cooccurring / (target_counts + 1))
    yield "own over maximum", exact / (rows.reduce(np.maximum, exact) + 0.3)
    yield "own confidence", _compute_scaled_log(confidence)
    yield "own high confidence", confidence

    cooccurring, exact, exclusive, _, unclaimed, confidence = candidates.pooled.get(headword_ids, rows.terms)
    yield "pooled cooccurring", _compute_scaled_log(cooccurring / pooled_counts)
    yield "pooled exact", _compute_scaled_log(exact / pooled_counts)
    yield "pooled exact, linear", exact / pooled_counts
    yield "pooled exclusive", _compute_scaled_log(exclusive / pooled_counts)
    yield "pooled of target", _compute_scaled_log(cooccurring / (target_counts + 1))
    yield "pooled confidence", _compute_scaled_log(confidence)
    yield "completeness", _compute_completeness(exact, cooccurring)
    yield (
        "phrase cooccurring",
        is_phrase * _compute_scaled_log(np.maximum(cooccurring - 1, 0) / pooled_counts),
    )
    yield "phrase unclaimed", is_phrase * _compute_scaled_log(np.maximum(unclaimed - 1, 0) / pooled_counts)
    yield "phrase exact", is_phrase * _compute_scaled_log(exact / pooled_counts)
    yield "phrase of target", is_phrase * _compute_scaled_log(cooccurring / (target_counts + 1))

    weight, confidence, lemma_exact = candidates.lemmatized.get(headword_ids, rows.terms)
    lexeme_counts = np.where(is_phrase, target_counts, get_by_word(lemmas.lexeme_counts, rows.terms[:, 0]))
    has_lemmatizer = direction.evidence.target.lemmas is not None
    yield "lemma weight", has_lemmatizer * _compute_scaled_log(weight / pooled_counts)
    yield (
        "lemma of target",
        has_lemmatizer * _compute_scaled_log(weight / (np.maximum(lexeme_counts, weight) + 1)),
    )
    yield "lemma confidence", has_lemmatizer * _compute_scaled_log(confidence)
    yield "lemma exact", has_lemmatizer * _compute_scaled_log(lemma_exact / pooled_counts)
    yield "lemma completeness", has_lemmatizer * _compute_completeness(lemma_exact, weight)

    weight, confidence, cited_exact, form_count = candidates.cited_columns
    yield "cited weight", _compute_scaled_log(weight / pooled_counts)
    yield "cited weight, linear", weight / pooled_counts
    yield "cited phrase weight", is_phrase * _compute_scaled_log(weight / pooled_counts)
    yield "cited over maximum", weight / (rows.reduce(np.maximum, weight) + 0.3)
    yield "cited confidence", _compute_scaled_log(confidence)
    yield "cited exact", _compute_scaled_log(cited_exact / pooled_counts)
    yield "cited completeness", _compute_completeness(cited_exact, weight)
    exact = np.maximum(np.maximum(exact, lemma_exact), cited_exact)
    yield "exact over maximum", exact / (rows.reduce(np.maximum, exact) + 0.3)
    best_phrase = rows.reduce(np.maximum, exact * is_phrase)
    yield "word outweighed by a phrase", ~is_phrase * best_phrase / (best_phrase + exact + 1)
    yield "unattested phrase count", is_phrase * (target_counts == 0) * np.log1p(weight)
    yield "cited form count", _compute_scaled_log(form_count, 0.3)
    yield "unattested form count", (target_counts == 0) * _compute_scaled_log(form_count, 0.3)


def _extract_stem_features(direction: Direction, candidates: Candidates, heads: Ints) -> _Columns:
    """Yield named features of the alignment weight of the forms that share trigrams with `heads`."""
    rows, lexemes = candidates.rows, direction.lexemes
    similar, containing, contained, similar_counts = compute_stem_weights(direction, candidates, heads)
    yield "stem weight", _compute_scaled_log(similar)
    yield "stem weight, linear", similar
    yield "stem over maximum", similar / (rows.reduce(np.maximum, similar) + 0.02)
    yield (
        "stem of target",
        _compute_scaled_log(
            np.minimum(similar * (lexemes.pooled_counts[rows.ids] + 1) / (similar_counts + 1), 1)
        ),
    )
    yield "longer forms", _compute_scaled_log(containing)
    yield "shorter forms", _compute_scaled_log(contained)


def _extract_target_features(
    direction: Direction, rows: TermTable, heads: Ints, last_words: Ints, counts: Floats
) -> _Columns:
    source, target, lemmas = direction.evidence.source, direction.evidence.target, direction.target_lemmas
    queries = direction.lexemes.queries.take(rows.ids, axis=0)
    word_counts, is_phrase = get_lengths(rows.terms), rows.terms[:, 1] != PADDING
    yield "phrase", is_phrase
    yield "three words", word_counts > 2
    yield "longer than the source", np.maximum(word_counts - get_lengths(queries), 0)
    yield "unattested", counts == 0
    yield "unattested phrase", is_phrase & (counts == 0)
    yield "target count", np.log1p(counts)
    yield "head length", np.log(lemmas.table.hashes.lengths[heads].astype(np.float32))
    yield "starts with a function word", is_phrase & (rows.terms[:, 0] < FUNCTION_WORD_COUNT)
    yield "ends with a function word", is_phrase & (last_words < FUNCTION_WORD_COUNT)
    yield "function word", ~is_phrase & (heads < FUNCTION_WORD_COUNT)
    yield "bound", ~is_phrase * get_by_word(target.bound_fractions, heads)
    is_inflected = lemmas.lemmatize(heads) != heads
    yield "inflected", is_inflected & ~is_phrase
    yield "inflected phrase", is_inflected & is_phrase
    is_inflected_query = direction.is_inflected[rows.ids]
    has_inflection = has_any_word(lemmas.lemmatize(rows.terms) != rows.terms)
    yield "inflected query, unattested", is_inflected_query & (counts == 0)
    yield "inflected query, inflected", is_inflected_query & has_inflection
    yield "unknown to the lemmatizer", get_by_word(target.is_unknown, heads)
    yield "new to the lemmatizer", (target.lemmas is not None) & (heads >= lemmas.table_size)
    capitalized = get_by_word(target.capitalized_fractions, heads)
    yield "capitalized", np.maximum(capitalized - get_by_word(source.capitalized_fractions, queries[:, 0]), 0)
    sides = (direction.source_lemmas.table.hashes, queries[:, 0]), (lemmas.table.hashes, rows.terms[:, 0])
    query_hashes, hashes = (
        np.vstack([side.signatures.take(word_ids, axis=1), side.prefixes[-1, word_ids]])
        for side, word_ids in sides
    )
    yield "copy", (query_hashes == hashes).all(axis=0)


def _hash_indicators(direction: Direction, rows: TermTable, classes: Ints, last_words: Ints) -> Ints:
    """Return a row of hashes for each conjunction of a query property and a candidate affix or word."""
    lexemes, source = direction.lexemes, direction.evidence.source
    source_hashes, hashes = direction.source_lemmas.table.hashes, direction.target_lemmas.table.hashes
    query_words = lexemes.queries[rows.ids, 0]
    is_inflected = (classes == INFLECTED) * np.uint32(0x85EBCA6B)
    ending = source_hashes.suffixes[1, query_words] + is_inflected
    inflection = source_hashes.suffixes[0, lexemes.queries[lexemes.main_inflections[rows.ids], 0]]
    paradigm = np.where(is_inflected, source_hashes.suffixes[0, query_words] + is_inflected, inflection)
    context = (
        get_by_word(source.left_contexts, query_words).astype(np.uint32) * np.uint32(0xC2B2AE35)
        + is_inflected
    )
    is_phrase = rows.terms[:, 1] != PADDING
    first_word, last_word = (
        (is_phrase * (words + 1)).astype(np.uint32) + np.uint32(1) for words in (rows.terms[:, 0], last_words)
    )
    prefixes, suffixes = (
        hashes.prefixes.take(rows.terms[:, 0], axis=1),
        hashes.suffixes.take(last_words, axis=1),
    )
    conjunctions = [
        *((is_inflected, value) for value in (*prefixes[:3], *suffixes, first_word, last_word)),
        *(
            (condition, value)
            for condition in (ending, paradigm, context)
            for value in (prefixes[1], suffixes[0], suffixes[1], suffixes[2])
        ),
        (paradigm, first_word),
        (paradigm, last_word),
    ]
    indicators = np.empty((len(conjunctions), len(rows)), np.int32)
    for kind, (condition, value) in enumerate(conjunctions):
        mixed = condition * np.uint32(31) + value
        mixed *= np.uint32((2 * kind + 1) * _MULTIPLIER & 0xFFFFFFFF)
        indicators[kind] = mixed >> np.uint32(32 - INDICATOR_BITS)
    return indicators
