"""Finding terms in an entry table, and their forms."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from wahei.entries.table import EntryTable
from wahei.entries.terms import split_term
from wahei.phrases.ngrams import MAX_PHRASE_LENGTH, PADDING, hash_terms, look_up
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Hashes, Ints


class TermIndex:
    """The terms of one language. `vocabulary` holds the words of its text."""

    def __init__(self, table: EntryTable, vocabulary: Vocabulary) -> None:
        self.table = table
        self.vocabulary = vocabulary

    def find(self, text: str) -> int | None:
        """Return the term ID of the word or phrase `text`, or None."""
        if (word_id := self.vocabulary.find(text)) is not None:
            return word_id
        word_ids = self.find_words(text)
        return self._find_term(word_ids) if word_ids else None

    def identify(self, text: str) -> int | str:
        """Return the term ID of `text`, or its spelling-independent key if `text` is not a term."""
        return (
            " ".join(self.vocabulary.get_key(text).split())
            if (term_id := self.find(text)) is None
            else term_id
        )

    def find_words(self, text: str) -> list[int] | None:
        """Return the ID of each word of `text`, or None if one is unknown."""
        word_ids = []
        for word in split_term(text, self.vocabulary):
            if (word_id := self.vocabulary.find(word)) is None:
                if (word_id := self._unattested_words.find(word)) is None:
                    return None
                word_id += len(self.vocabulary)
            word_ids.append(word_id)
        return word_ids

    def find_other_form(self, phrase: str) -> int | None:
        """Return the headword of a phrase whose words have the same lemmas as those of `phrase`, or None."""
        word_ids = self.find_words(phrase) or []
        if not 1 < len(word_ids) <= MAX_PHRASE_LENGTH:
            return None
        expected = np.pad(
            self.lemma_ids[word_ids], (0, MAX_PHRASE_LENGTH - len(word_ids)), constant_values=PADDING
        )
        terms = self.table.terms.terms
        rows = np.flatnonzero(self.lemma_ids[terms[:, 0]] == expected[0])
        rows = rows[(self.lemma_ids[terms[rows]] == expected).all(axis=1)]
        return int(self.table.terms.headword_ids[rows[0]]) if len(rows) else None

    def get_forms(self, headword_id: int) -> Ints:
        """Return the terms of the text that belong to `headword_id`, most frequent first."""
        order, starts = self._forms
        return order[starts[headword_id] : starts[headword_id + 1]]

    @cached_property
    def lemma_ids(self) -> Ints:
        """By word ID, the word ID of its lemma. The last item is `PADDING`, so padding maps to itself."""
        arrays, word_count = self.table.terms, len(self.vocabulary)
        lemma_ids = arrays.terms[arrays.headword_ids[:word_count], 0]
        return np.concatenate([lemma_ids, np.arange(word_count, len(self.table.words)), [PADDING]])

    @cached_property
    def lexeme_counts(self) -> Ints:
        """By headword, the total count of its forms."""
        arrays = self.table.terms
        return np.bincount(arrays.headword_ids, arrays.counts, len(arrays.counts)).astype(np.int64)

    def _find_term(self, word_ids: Sequence[int]) -> int | None:
        """Return the ID of the term that consists of `word_ids`, or None."""
        if len(word_ids) > MAX_PHRASE_LENGTH:
            return None
        term = np.array([[*word_ids, *[PADDING] * (MAX_PHRASE_LENGTH - len(word_ids))]], np.int32)
        hashes, order = self._sorted_hashes
        (index,) = look_up(hashes, hash_terms(term))
        return int(order[index]) if index >= 0 else None

    @cached_property
    def _unattested_words(self) -> Vocabulary:
        return Vocabulary.from_normalized(self.table.words[len(self.vocabulary) :], self.vocabulary.settings)

    @cached_property
    def _sorted_hashes(self) -> tuple[Hashes, Ints]:
        hashes = hash_terms(self.table.terms.terms)
        order = np.argsort(hashes)
        return hashes[order], order

    @cached_property
    def _forms(self) -> tuple[Ints, Ints]:
        arrays = self.table.terms
        order = np.lexsort((-arrays.counts, arrays.headword_ids))
        order = order[arrays.counts[order] > 0]
        return order, np.searchsorted(arrays.headword_ids[order], np.arange(len(arrays.counts) + 1))
