"""Strings as arrays of code points, for operations on a whole vocabulary."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numba
import numpy as np

from wahei.utils.arrays import CodePoints, Hashes, Ints, to_code_points
from wahei.utils.key_index import HASH_MULTIPLIER


class PackedWords(NamedTuple):
    """Word i is `code_points[starts[i]:starts[i + 1]]`."""

    code_points: CodePoints
    starts: Ints

    @classmethod
    def from_words(cls, words: Sequence[str]) -> PackedWords:
        """Return `words` in one array."""
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        return cls(to_code_points("".join(words)), np.cumulative_sum(lengths, include_initial=True))

    @property
    def lengths(self) -> Ints:
        """The number of code points of each word."""
        return np.diff(self.starts).astype(np.int32)

    def compute_hashes(self) -> Hashes:
        """Return a 64-bit hash of each word."""
        return _hash_words(self.code_points, self.starts)

    def get_affixes(self, length: int, from_end: bool = False) -> CodePoints:
        """Return a zero-padded row of each word's first `length` letters, in reverse order if `from_end`."""
        return _gather_affixes(self.code_points, self.starts, length, from_end)

    def hash_affixes(self, length: int, from_end: bool = False) -> Hashes:
        """Return the `hash_letters` of each row of `get_affixes(length, from_end)`."""
        letters = self.get_affixes(length, from_end)
        return _hash_words(letters.ravel(), np.arange(len(letters) + 1) * length)

    def contains(self, predicate: Callable[[str], bool]) -> np.ndarray:
        """Return whether each word has a character that satisfies `predicate`."""
        characters = "".join(filter(predicate, find_distinct_characters(self.code_points)))
        positions = np.flatnonzero(np.isin(self.code_points, to_code_points(characters)))
        return np.diff(np.searchsorted(positions, self.starts)) > 0


def hash_words(words: Sequence[str]) -> Hashes:
    """Return a 64-bit hash of each of `words`."""
    return PackedWords.from_words(words).compute_hashes()


def find_distinct_characters(code_points: CodePoints) -> str:
    """Return the characters that occur in `code_points`, in ascending order."""
    is_present = np.zeros(int(code_points.max(initial=0)) + 1, bool)
    is_present[code_points] = True
    return "".join(map(chr, np.flatnonzero(is_present).tolist()))


@numba.njit(cache=True, nogil=True)
def hash_letters(letters: CodePoints) -> np.uint64:
    """Return a 64-bit hash of `letters`."""
    state = np.uint64(1)
    for letter in letters:
        state = ((state ^ state >> np.uint64(29)) + np.uint64(letter)) * HASH_MULTIPLIER
    return state


@numba.njit(cache=True, nogil=True)
def _hash_words(code_points: CodePoints, starts: Ints) -> Hashes:
    hashes = np.empty(len(starts) - 1, np.uint64)
    for row in range(len(hashes)):
        hashes[row] = hash_letters(code_points[starts[row] : starts[row + 1]])
    return hashes


@numba.njit(cache=True, nogil=True)
def _gather_affixes(code_points: CodePoints, starts: Ints, length: int, from_end: bool) -> CodePoints:
    letters = np.zeros((len(starts) - 1, length), np.uint32)
    for row in range(len(letters)):
        start, end = starts[row], starts[row + 1]
        for column in range(min(length, end - start)):
            letters[row, column] = code_points[end - 1 - column if from_end else start + column]
    return letters
