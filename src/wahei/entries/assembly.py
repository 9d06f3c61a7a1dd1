"""Assembling the rankings of both directions into two entry tables."""

from typing import NamedTuple

import numpy as np

from wahei.entries.candidates import Direction
from wahei.entries.headwords import find_headwords
from wahei.entries.table import EntryTable, TermArrays, TermFlag, TranslationArrays, TranslationFlag
from wahei.entries.term_table import TermTable
from wahei.entries.text_index import TextIndex, get_by_word
from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, PADDING, Terms, get_last_words, has_any_word, hash_terms
from wahei.phrases.token_spans import Separator
from wahei.text.romanization import compute_phonetic_keys, romanize_words
from wahei.utils.arrays import Hashes, Ints
from wahei.utils.code_points import PackedWords, hash_words
from wahei.utils.key_index import KeyIndex
from wahei.utils.memory import map_with_bounded_memory

_MIN_CAPITALIZED_FRACTION = 0.75
_MAX_UNRECOGNIZED_NAME_COUNT = 10
_MIN_LOANWORD_CONSONANT_COUNT = 3
_MIN_VARIANT_SIMILARITY = 0.55
_COMPARED_RANK_COUNT = 4


class Ranked(NamedTuple):
    """A direction with its ranked translations."""

    direction: Direction
    translations: TermTable


class _Side(NamedTuple):
    """A language's terms, with word IDs that refer to its `WordTable`."""

    arrays: TermArrays
    incoming_ids: Ints  # the term of each translation into this language
    word_ids: Ints  # the words that the terms use, ascending
    words: list[str]  # of `word_ids`
    spelling_hashes: Hashes  # `_hash_spellings` by word ID, and a last column for padding
    is_cased: bool


def assemble_tables(forward: Ranked, backward: Ranked) -> tuple[EntryTable, EntryTable]:
    """Return the entry tables of the source language and of the target language.

    `forward` is the source-to-target result, and `backward` the target-to-source one.
    """
    token_count = len(forward.direction.evidence.source.corpus.tokens)
    source, target = map_with_bounded_memory(
        lambda pair: _collect_terms(pair[0].direction, pair[1].translations.terms),
        ((forward, backward), (backward, forward)),
        token_count,
    )
    first, second = map_with_bounded_memory(
        lambda arguments: _build_table(*arguments),
        ((forward, backward, (source, target)), (backward, forward, (target, source))),
        token_count,
    )
    return first, second


def _collect_terms(direction: Direction, incoming: Terms) -> _Side:
    """Return the queries of `direction`, followed by the terms of `incoming` that are not queries."""
    lexemes, text, table = direction.lexemes, direction.evidence.source, direction.source_lemmas.table
    query_count = len(lexemes.queries)
    terms = np.vstack([lexemes.queries, incoming])
    *_, firsts, term_ids = KeyIndex.from_keys(hash_terms(terms))
    terms, incoming_ids = terms.take(firsts, axis=0), term_ids[query_count:]
    separators, capitalization = _compute_separators_and_case(direction, terms)
    arrays = TermArrays(
        terms,
        separators,
        capitalization,
        text.count_terms(terms).astype(np.int32),
        np.append(lexemes.headword_ids, np.arange(query_count, len(terms))).astype(np.int32),
        np.zeros(len(terms), np.uint8),
    )
    word_ids = np.flatnonzero(np.bincount(terms[terms != PADDING]))
    words = [table.words[word_id] for word_id in word_ids.tolist()]
    spelling_hashes = np.ones((3, len(table) + 1), np.uint64)
    spelling_hashes[:, word_ids] = _hash_spellings(words)
    # Sentences start with a capital in a cased script. Other scripts have a few capitals in foreign words.
    sentence_starts = text.corpus.sentence_starts[:-1]
    is_cased = bool(text.is_capitalized[sentence_starts].mean() > 0.3)
    return _Side(arrays, incoming_ids, word_ids, words, spelling_hashes, is_cased)


def _compute_separators_and_case(direction: Direction, terms: Terms) -> tuple[Ints, Ints]:
    """Return `TermArrays.separators` and `capitalization`, by majority over the occurrences of `terms`."""
    text, lemmas = direction.evidence.source, direction.source_lemmas
    phrases, fractions = text.phrases, text.capitalized_fractions
    # A lemma that the text lacks has the case of its forms.
    lemma_fractions = np.bincount(lemmas.ids, fractions * lemmas.counts) / lemmas.lexeme_counts.clip(1)
    fractions = np.append(fractions, lemma_fractions[len(fractions) :])
    is_capitalized = get_by_word(fractions, terms) > _MIN_CAPITALIZED_FRACTION
    separators = np.full((len(terms), MAX_PHRASE_LENGTH - 1), _find_most_frequent_separator(text), np.uint8)
    is_clitic = get_by_word(text.is_clitic, terms)
    phrase_ids = phrases.find(terms)
    rows = np.flatnonzero(phrase_ids >= 0)
    phrase_ids = phrase_ids[rows]
    phrases = phrases.select(phrase_ids)
    capitalized_weights = text.case_weights * text.is_capitalized
    for offset in range(MAX_PHRASE_LENGTH):
        totals = phrases.sum_over_occurrences(text.case_weights, offset)
        capitalized = (
            phrases.sum_over_occurrences(capitalized_weights, offset) + 0.5 * is_capitalized[rows, offset]
        )
        is_capitalized[rows, offset] = capitalized > _MIN_CAPITALIZED_FRACTION * (totals + 0.5)
    for offset in range(MAX_PHRASE_LENGTH - 1):
        is_bound = is_clitic[:, offset + int(text.has_enclitics)]
        separators[is_bound, offset] = Separator.APOSTROPHE
        votes = [phrases.sum_over_occurrences(text.separators == kind, offset) for kind in Separator]
        separators[rows, offset] = np.argmax(votes, axis=0)
    is_capitalized &= terms != PADDING
    return separators, np.packbits(is_capitalized, axis=1, bitorder="little")[:, 0]


def _find_most_frequent_separator(text: TextIndex) -> int:
    return int(np.bincount(text.separators, minlength=len(Separator))[: Separator.BOUNDARY].argmax())


def _hash_spellings(words: list[str]) -> Hashes:
    """Return three rows of hashes: of each of `words`, of its consonants and of its first three consonants.

    The second hash is 0 if the word has too few consonants.
    """
    consonants = PackedWords.from_words(compute_phonetic_keys(romanize_words(words)))
    return np.stack(
        [
            hash_words(words),
            consonants.compute_hashes() * (consonants.lengths >= _MIN_LOANWORD_CONSONANT_COUNT),
            consonants.hash_affixes(_MIN_LOANWORD_CONSONANT_COUNT),
        ]
    )


def _build_table(ranked: Ranked, opposite: Ranked, sides: tuple[_Side, _Side]) -> EntryTable:
    """Return the entry table of the source language of `ranked`, with its flags and translations."""
    source, target = sides
    direction, rows = ranked
    arrays, table, text = source.arrays, direction.source_lemmas.table, direction.evidence.source
    is_copy, is_loanword, has_same_phonetic_prefix = (
        ~has_any_word(
            source_hashes.take(arrays.terms).take(rows.ids, axis=0) != target_hashes.take(rows.terms)
        )
        for source_hashes, target_hashes in zip(source.spelling_hashes, target.spelling_hashes, strict=True)
    )
    is_loanword &= ~has_any_word(target.spelling_hashes[1].take(rows.terms) == 0)
    translation_flags = (
        is_copy * TranslationFlag.COPY
        | (is_loanword & ~is_copy) * TranslationFlag.LOANWORD
        | _find_redundant_translations(rows, opposite.direction) * TranslationFlag.REDUNDANT
    )

    has_digit = PackedWords.from_words(table.words[: len(text.corpus.counts)]).contains(str.isdigit)
    flags = (has_any_word(get_by_word(has_digit, arrays.terms)) * TermFlag.NUMBER).astype(np.uint8)
    flags[_find_names(ranked, opposite, sides, has_same_phonetic_prefix)] |= np.uint8(TermFlag.NAME)
    flags[np.flatnonzero(find_headwords(direction, rows))] |= np.uint8(TermFlag.HEADWORD)

    capitalized_words = [""] * len(table)
    is_capitalized_word = np.unpackbits(
        arrays.capitalization.astype(np.uint8)[:, None], axis=1, count=MAX_PHRASE_LENGTH, bitorder="little"
    )
    for word_id in np.unique(arrays.terms[is_capitalized_word > 0]).tolist():
        word = table.words[word_id]
        capitalized_words[word_id] = _capitalize_word(word, text.notes.capitalized.get(word_id), text)
    new_ids = np.full(len(table) + 1, PADDING, np.int32)
    new_ids[source.word_ids] = np.arange(len(source.word_ids))
    return EntryTable(
        source.words,
        [capitalized_words[word_id] for word_id in source.word_ids.tolist()],
        arrays._replace(terms=new_ids[arrays.terms], flags=flags),
        TranslationArrays(
            np.searchsorted(rows.ids, np.arange(len(arrays.terms) + 1)).astype(np.int64),
            target.incoming_ids.astype(np.int32),
            rows.values[:, 0].astype(np.float32),
            translation_flags.astype(np.uint8),
        ),
    )


def _find_names(
    ranked: Ranked, opposite: Ranked, sides: tuple[_Side, _Side], has_same_phonetic_prefix: np.ndarray
) -> np.ndarray:
    """Return whether each source term is or contains a name.

    `has_same_phonetic_prefix` has an item for each translation.
    """
    (direction, rows), (source, target) = ranked, sides
    text, target_text, best = direction.evidence.source, opposite.direction.evidence.source, rows.starts
    query_ids, has_same_phonetic_prefix = rows.ids[best], has_same_phonetic_prefix[best]
    is_capitalized = source.arrays.capitalization[query_ids] & 1 > 0
    is_target_capitalized = target.arrays.capitalization[target.incoming_ids[best]] & 1 > 0
    is_rare = direction.lexemes.pooled_text_counts[query_ids] < _MAX_UNRECOGNIZED_NAME_COUNT
    # A name is capitalized in cased scripts, and is rare or phonetically similar to its translation.
    has_name_case = (is_capitalized | is_target_capitalized) & (is_capitalized | (not source.is_cased))
    has_name_case &= is_target_capitalized | (not target.is_cased)
    # Some texts are in lower case. There a name is a transliteration that no lemmatizer knows.
    is_unknown = get_by_word(text.is_unknown, source.arrays.terms[query_ids, 0])
    if target_text.lemmas is not None:
        is_unknown = get_by_word(target_text.is_unknown, rows.terms[best, 0]) & (
            is_unknown | (text.lemmas is None)
        )
    is_word = source.arrays.terms[query_ids, 1] == PADDING
    is_acronym = is_word & is_capitalized & get_by_word(text.is_acronym, source.arrays.terms[query_ids, 0])
    if source.is_cased:  # a title, such as "President", is also written in lower case
        has_name_case &= ~(is_word & get_by_word(text.is_also_lowercase, source.arrays.terms[query_ids, 0]))
    is_name = np.zeros(len(source.arrays.terms), bool)
    is_name[query_ids] = (
        has_name_case & (has_same_phonetic_prefix | is_rare) | is_unknown & has_same_phonetic_prefix & is_word
    )
    is_name[query_ids[is_acronym]] = True
    return is_name | has_any_word(get_by_word(is_name[: len(text.corpus.counts)], source.arrays.terms))


def _capitalize_word(word: str, attested: str | None, text: TextIndex) -> str:
    """Return `attested` if it is a spelling of `word`, or else `word` with an uppercase first letter."""
    vocabulary = text.corpus.vocabulary
    for spelling in filter(None, (attested, word[0].upper() + word[1:], "İ" + word[1:])):
        if spelling.lower() == word or vocabulary.get_key(spelling) == vocabulary.get_key(word):
            return spelling
    return word


def _find_redundant_translations(rows: TermTable, opposite: Direction) -> np.ndarray:
    """Return whether each row's head word shares a lemma or a stem with a higher-ranked translation."""
    lemmas = opposite.source_lemmas
    hashes = lemmas.table.hashes
    firsts, lasts = rows.terms[:, 0], get_last_words(rows.terms)
    heads = lemmas.lemmatize(np.where(hashes.lengths[firsts] >= hashes.lengths[lasts], firsts, lasts))
    lemmatized = lemmas.lemmatize(rows.terms)
    is_redundant = np.zeros(len(rows), bool)
    for distance in range(1, _COMPARED_RANK_COUNT + 1):
        better = np.flatnonzero(rows.ids[:-distance] == rows.ids[distance:])
        better = better[~is_redundant[better + distance]]
        worse = better + distance
        better_lemmas, worse_lemmas = (lemmatized.take(indices, axis=0) for indices in (better, worse))
        is_redundant[worse] = has_any_word(
            (better_lemmas == heads[worse, None]) | (worse_lemmas == heads[better, None])
        ) | (hashes.compute_similarity(heads[better], heads[worse]) >= _MIN_VARIANT_SIMILARITY)
        # A citation form is kept below its own inflected form.
        is_redundant[worse] &= has_any_word(rows.terms.take(worse, axis=0) != better_lemmas)
    return is_redundant
