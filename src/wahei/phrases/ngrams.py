"""Words and phrases as rows of word IDs, and their counts in a text."""

from functools import reduce
from typing import NamedTuple

import numpy as np

from wahei.phrases.token_spans import Separator
from wahei.utils.arrays import Floats, Hashes, Ints

MAX_PHRASE_LENGTH = 3
PADDING = -1
TERM_MULTIPLIERS = np.array([0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93], np.uint64)

# A term is a word or a phrase: a row of MAX_PHRASE_LENGTH word IDs, filled up with PADDING.
type Terms = Ints


def to_terms(word_ids: Ints) -> Terms:
    """Return a one-word term for each of `word_ids`."""
    terms = np.full((len(word_ids), MAX_PHRASE_LENGTH), PADDING, np.int32)
    terms[:, 0] = word_ids
    return terms


def get_lengths(terms: Terms) -> Ints:
    """Return the number of words of each of `terms`."""
    return 1 + (terms[:, 1] != PADDING).astype(np.int8) + (terms[:, 2] != PADDING)


def get_last_words(terms: Terms) -> Ints:
    """Return the last word of each of `terms`."""
    return reduce(lambda last, words: np.where(words == PADDING, last, words), terms.T)


def hash_terms(terms: Terms) -> Hashes:
    """Return a 64-bit hash of each of `terms`.

    Two of ten million terms collide with a probability under 1e-5.
    """
    hashes = np.zeros(len(terms), np.uint64)
    for column, multiplier in zip(terms.T, TERM_MULTIPLIERS, strict=True):
        hashes += (column + 1).astype(np.uint64) * multiplier
    return hashes


def has_any_word(mask: np.ndarray) -> np.ndarray:
    """Return `mask.any(axis=1)` for a `mask` with a column for each word of a term, several times faster."""
    return np.asarray(reduce(np.logical_or, mask.T))


def look_up(sorted_keys: np.ndarray, keys: np.ndarray) -> Ints:
    """Return the index of each of `keys` in `sorted_keys`, or -1."""
    if not len(sorted_keys):
        return np.full(len(keys), -1)
    indices = np.searchsorted(sorted_keys, keys).clip(max=len(sorted_keys) - 1)
    return np.where(sorted_keys[indices] == keys, indices, -1)


def concatenate_ranges(starts: Ints, ends: Ints) -> Ints:
    """Return the integers from each of `starts` up to the corresponding one of `ends`."""
    sizes = ends - starts
    return np.arange(sizes.sum()) + np.repeat(ends - np.cumsum(sizes), sizes)


class PhraseIndex(NamedTuple):
    """The phrases that a text repeats or writes as one word, in the order of their hashes."""

    hashes: Hashes
    terms: Terms
    starts: Ints  # phrase i occurs at positions[starts[i]:starts[i + 1]]
    positions: Ints

    @classmethod
    def from_tokens(cls, tokens: Ints, separators: Ints) -> PhraseIndex:
        """Return the index of `tokens`.

        No phrase continues after a token whose value in `separators` is a boundary.
        """
        is_attached = np.isin(separators, (Separator.HYPHEN, Separator.APOSTROPHE))
        positions = np.flatnonzero(separators != Separator.BOUNDARY).astype(np.int32)
        is_compound = is_attached[positions]
        parts = []
        for length in range(2, MAX_PHRASE_LENGTH + 1):
            hashes = hash_terms(_read_terms(tokens, positions, length))
            order = np.argsort(hashes)
            hashes, positions, is_compound = hashes[order], positions[order], is_compound[order]
            is_repeat = np.append(hashes[1:] == hashes[:-1], False)[: len(hashes)]
            is_kept = is_repeat | np.roll(is_repeat, 1) | is_compound
            positions, is_compound = positions[is_kept], is_compound[is_kept]
            parts.append((hashes[is_kept], positions, np.full(len(positions), length, np.int8)))
            is_extensible = separators[positions + length - 1] != Separator.BOUNDARY
            is_compound = (is_compound & is_attached[positions + length - 1])[is_extensible]
            positions = positions[is_extensible]
        hashes, positions, lengths = map(np.concatenate, zip(*parts, strict=True))
        order = np.argsort(hashes, kind="stable")
        hashes, positions = hashes[order], positions[order]
        starts = np.flatnonzero(np.diff(hashes, prepend=np.uint64(0)))
        terms = _read_terms(tokens, positions[starts], lengths[order[starts]])
        # The order of equal hashes depends on the sort's implementation, and samples must not.
        phrase_ids = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(hashes)))
        positions = (np.sort(phrase_ids << 32 | positions) & 0xFFFFFFFF).astype(np.int32)
        return cls(hashes[starts], terms, np.append(starts, len(hashes)), positions)

    @property
    def counts(self) -> Ints:
        """The number of occurrences of each phrase."""
        return np.diff(self.starts)

    def find(self, terms: Terms) -> Ints:
        """Return the index of each of `terms`, or -1."""
        return look_up(self.hashes, hash_terms(terms))

    def select(self, phrase_ids: Ints) -> PhraseIndex:
        """Return an index of the phrases `phrase_ids`. It supports `find` only if the IDs are ascending."""
        starts, ends = self.starts[phrase_ids], self.starts[phrase_ids + 1]
        positions = self.positions[concatenate_ranges(starts, ends)]
        return PhraseIndex(
            self.hashes[phrase_ids], self.terms[phrase_ids], np.append(0, np.cumsum(ends - starts)), positions
        )

    def sum_over_occurrences(self, values: np.ndarray, offset: int = 0) -> Floats:
        """Return for each phrase the sum of the per-token `values` at `offset` within its occurrences."""
        selected = values[(self.positions + offset).clip(max=len(values) - 1)]
        return np.add.reduceat(selected, self.starts[:-1], dtype=np.float32)


def _read_terms(tokens: Ints, positions: Ints, lengths: Ints | int) -> Terms:
    terms = np.empty((len(positions), MAX_PHRASE_LENGTH), np.int32, order="F")
    for offset in range(MAX_PHRASE_LENGTH):
        terms[:, offset] = np.where(offset < lengths, tokens.take(positions + offset, mode="clip"), PADDING)
    return terms
