"""Grouping a language's words and phrases into lexemes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wahei.entries.evidence import Evidence
from wahei.entries.text_index import TextIndex, get_by_word
from wahei.entries.word_table import WordTable
from wahei.phrases.ngrams import PADDING, Terms, has_any_word, hash_terms
from wahei.utils.arrays import Floats, Ints
from wahei.utils.grouping import argsort_in_groups
from wahei.utils.key_index import KeyIndex

_MIN_LEMMA_SUPPORT = 0.2


@dataclass(frozen=True)
class Lemmas:
    """The lemma of each word of a text."""

    table: WordTable
    ids: Ints  # by word of the text; into `table`
    counts: Floats  # by word of the text

    @classmethod
    def from_lemmatizer(cls, text: TextIndex, table: WordTable) -> Lemmas:
        """Return the lemmas of `text`, added to `table`. Without a lemmatizer, each word is its own lemma."""
        words = text.corpus.vocabulary.words
        lemmas = [lemma or word for word, lemma in zip(words, text.lemmas or words, strict=True)]
        return cls.from_ids(table, table.add(lemmas), text.corpus.counts.astype(np.float32))

    @classmethod
    def from_ids(cls, table: WordTable, ids: Ints, counts: Floats) -> Lemmas:
        """Return the lemmas `ids` of the words of `table`, resolved so that each lemma maps to itself.

        A word that is both a form and a lemma stays a lemma if the `counts` of its forms exceed
        `_MIN_LEMMA_SUPPORT` times its count.
        """
        identity_ids = np.arange(len(table), dtype=np.int32)
        ids = np.append(ids, identity_ids[len(ids) :])
        padded_counts = get_by_word(counts, identity_ids)
        support = np.bincount(ids, padded_counts * (ids != identity_ids), len(ids))
        ids = np.where(support > _MIN_LEMMA_SUPPORT * padded_counts, identity_ids, ids)
        ids = ids[ids]
        lemma_ids = np.flatnonzero(np.bincount(ids))
        ids[lemma_ids] = lemma_ids
        return cls(table, ids[: len(counts)], counts)

    def override(self, word_ids: Ints, lemma_ids: Ints) -> Lemmas:
        """Return a copy in which `word_ids`, and the forms that had them as lemmas, map to `lemma_ids`."""
        redirects = np.arange(len(self.table), dtype=np.int32)
        redirects[word_ids] = lemma_ids
        ids = redirects[self.ids]
        ids[word_ids] = lemma_ids
        attested = lemma_ids[lemma_ids < len(ids)]
        ids[attested] = attested
        return Lemmas(self.table, ids, self.counts)

    @cached_property
    def table_size(self) -> int:
        """The size of `table` without the words that are neither in the text nor lemmas."""
        return max(len(self.ids), int(self.ids.max()) + 1)

    @cached_property
    def lexeme_counts(self) -> Floats:
        """By lemma, the total count of its forms."""
        return np.bincount(self.ids, self.counts).astype(np.float32)

    def lemmatize(self, word_ids: Ints) -> Ints:
        """Return the lemma of each of `word_ids`. Padding and out-of-vocabulary IDs are unchanged."""
        return word_ids + self._offsets.take(word_ids + 1, mode="clip")

    @cached_property
    def _offsets(self) -> Ints:
        """The difference of each word's lemma ID from its own, between two zeros."""
        return np.pad((self.ids - np.arange(len(self.ids))).astype(np.int32), 1)


@dataclass(frozen=True)
class Lexemes:
    """The queries of an `Evidence`, then the lemmas that the text lacks, grouped by their lemmas."""

    queries: Terms
    counts: Floats  # in the aligned lines
    text_counts: Floats
    headword_ids: Ints  # by query: the query that is its lexeme's headword

    @classmethod
    def from_lemmas(cls, evidence: Evidence, lemmas: Lemmas) -> Lexemes:
        """Return the queries of `evidence`, grouped by the `lemmas` of their words."""
        word_count = len(lemmas.ids)
        unattested = np.unique(lemmas.ids[lemmas.ids >= word_count])
        new_terms = np.full((len(unattested), evidence.queries.shape[1]), PADDING, np.int32)
        new_terms[:, 0] = unattested
        queries = np.vstack([evidence.queries, new_terms])
        text_counts = evidence.source.count_terms(queries)
        lemmatized = lemmas.lemmatize(queries)
        groups = KeyIndex.from_keys(hash_terms(lemmatized)).ids
        # A phrase is cited in its lemmas ("ask for") unless a form is much more frequent ("human rights").
        is_lemma = ~has_any_word(lemmatized != queries)
        priorities = np.where(
            is_lemma, np.where(queries[:, 1] == PADDING, np.inf, 4 * text_counts), text_counts
        )
        order = argsort_in_groups(groups, priorities)
        headword_ids = order[np.flatnonzero(np.diff(groups[order], prepend=-1))][groups]
        return cls(queries, np.pad(evidence.counts, (0, len(unattested))), text_counts, headword_ids)

    @cached_property
    def is_headword(self) -> np.ndarray:
        """By query, whether it is the headword of its lexeme."""
        return self.headword_ids == np.arange(len(self.queries))

    @cached_property
    def is_phrase(self) -> np.ndarray:
        """By query, whether it has several words."""
        return np.asarray(self.queries[:, 1] != PADDING)

    @cached_property
    def pooled_counts(self) -> Floats:
        """By query, the count of its whole lexeme in the aligned lines."""
        return self._pool_counts(self.counts)

    @cached_property
    def pooled_text_counts(self) -> Floats:
        """By query, the count of its whole lexeme in the text."""
        return self._pool_counts(self.text_counts)

    @cached_property
    def main_inflections(self) -> Ints:
        """By query, the most frequent inflected form of its lexeme, or the headword if there is none."""
        main_ids = np.arange(len(self.queries))
        inflected = np.flatnonzero(~self.is_headword)
        headword_ids, firsts = np.unique(self.headword_ids[inflected], return_index=True)
        main_ids[headword_ids] = inflected[firsts]
        return main_ids[self.headword_ids]

    def _pool_counts(self, counts: Floats) -> Floats:
        return np.bincount(self.headword_ids, counts, len(counts)).astype(np.float32)[self.headword_ids]
