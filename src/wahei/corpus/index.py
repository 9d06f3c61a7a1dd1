"""Monolingual indexes of a corpus: prefixes, suffixes, romanizations and parent words."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy import sparse

from wahei.corpus.corpus import Corpus
from wahei.text.romanization import compute_phonetic_keys, romanize_words
from wahei.utils.arrays import Floats, Ints
from wahei.utils.code_points import PackedWords
from wahei.utils.key_index import KeyIndex

MAX_WORD_LENGTH = 32  # letters; the spelling of a longer word is truncated


@dataclass(frozen=True)
class TermIndex:
    """A grouping of a corpus's words into terms, such as stems."""

    term_ids: Ints  # each word's term ID
    counts: Floats  # each term's token count
    corpus: Corpus

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def tokens(self) -> Ints:
        """The term ID of each token of the corpus."""
        return self.term_ids[self.corpus.tokens]

    @cached_property
    def membership(self) -> sparse.csr_array:
        """A sparse matrix with one row per word, and a 1 in the column of its term."""
        word_count = len(self.term_ids)
        return sparse.csr_array((np.ones(word_count, np.float32), self.term_ids, np.arange(word_count + 1)))


@dataclass(frozen=True)
class CorpusIndex:
    """A corpus with lazily computed, cached arrays that are indexed by word ID."""

    corpus: Corpus
    _prefix_indexes: dict[int, TermIndex] = field(default_factory=dict)
    _suffix_ids: dict[int, Ints] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.corpus.counts)

    @cached_property
    def counts(self) -> Floats:
        """Each word's token count, as float32."""
        return self.corpus.counts.astype(np.float32)

    @cached_property
    def words(self) -> list[str]:
        """Each word's key, which its spelling variants share."""
        return self.corpus.vocabulary.keys

    @cached_property
    def lengths(self) -> Ints:
        """Each word's length in code points, at most `MAX_WORD_LENGTH`."""
        return self._packed_words.lengths.clip(max=MAX_WORD_LENGTH)

    @cached_property
    def romanized(self) -> list[str]:
        """Each word in ASCII letters and digits."""
        return romanize_words(self.corpus.vocabulary.words)

    @cached_property
    def letters(self) -> Ints:
        """A zero-padded row of `MAX_WORD_LENGTH` bytes for each of `romanized`."""
        return _to_letter_rows(self.romanized)

    @cached_property
    def consonants(self) -> Ints:
        """A zero-padded row of bytes for each word's consonant sequence, with similar consonants merged."""
        return _to_letter_rows(compute_phonetic_keys(self.romanized))

    def get_prefix_index(self, prefix_length: int) -> TermIndex:
        """Return the words grouped by their first `prefix_length` letters (truncation stemming)."""
        if prefix_length not in self._prefix_indexes:
            term_ids = self._group_by_affix(prefix_length, from_end=False)
            counts = np.bincount(term_ids, self.counts).astype(np.float32)
            self._prefix_indexes[prefix_length] = TermIndex(term_ids, counts, self.corpus)
        return self._prefix_indexes[prefix_length]

    def get_suffix_ids(self, suffix_length: int) -> Ints:
        """Return an ID for each word's last `suffix_length` letters."""
        if suffix_length not in self._suffix_ids:
            self._suffix_ids[suffix_length] = self._group_by_affix(suffix_length, from_end=True)
        return self._suffix_ids[suffix_length]

    @cached_property
    def parent_ids(self) -> Ints:
        """The ID of each word's longest prefix that is another word, or its own ID if there is none."""
        parent_ids = list(range(len(self)))
        ancestor_ids: list[int] = []
        for word_id in sorted(parent_ids, key=self.words.__getitem__):
            while ancestor_ids and not self.words[word_id].startswith(self.words[ancestor_ids[-1]]):
                ancestor_ids.pop()
            if ancestor_ids:
                parent_ids[word_id] = ancestor_ids[-1]
            if len(self.words[word_id]) > 1:
                ancestor_ids.append(word_id)
        return np.array(parent_ids)

    @cached_property
    def child_counts(self) -> Floats:
        """The number of words that have each word as their parent."""
        return np.bincount(self.parent_ids, self.parent_ids != np.arange(len(self)), len(self)).astype(
            np.float32
        )

    @cached_property
    def _packed_words(self) -> PackedWords:
        return PackedWords.from_words(self.words)

    def _group_by_affix(self, length: int, from_end: bool) -> Ints:
        return KeyIndex.from_keys(self._packed_words.hash_affixes(length, from_end)).ids


def expand_spans(spans: Ints) -> tuple[Ints, Ints]:
    """Return the row index and value of every position in the half-open (start, end) rows of `spans`."""
    lengths = spans[:, 1] - spans[:, 0]
    rows = np.repeat(np.arange(len(spans), dtype=np.int32), lengths)
    positions = np.repeat(spans[:, 1] - np.cumsum(lengths), lengths)
    positions += np.arange(len(rows), dtype=np.int32)
    return rows, positions


def _to_letter_rows(ascii_words: list[str]) -> Ints:
    return np.array(ascii_words, f"S{MAX_WORD_LENGTH}").view(np.uint8).reshape(-1, MAX_WORD_LENGTH)
