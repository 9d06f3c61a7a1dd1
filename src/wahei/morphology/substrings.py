"""Hashes of the substrings of words, for comparing many words at once."""

from collections.abc import Sequence
from typing import NamedTuple

import numba
import numpy as np
from numpy.typing import NDArray

from wahei.utils.arrays import CodePoints, Floats, Hashes, Ints
from wahei.utils.code_points import PackedWords, hash_letters

MAX_AFFIX_LENGTH = 4
_MAX_WORD_LENGTH = 24  # later letters are left out of the signature


class SubstringHashes(NamedTuple):
    """Each array has a column for each word."""

    lengths: Ints
    prefixes: NDArray[np.uint32]  # row n hashes the first n + 1 letters
    suffixes: NDArray[np.uint32]
    signatures: Hashes  # two rows: a 128-bit set of the word's letter trigrams
    trigram_counts: Ints  # the size of that set

    @classmethod
    def from_words(cls, words: Sequence[str]) -> SubstringHashes:
        """Return the hashes of `words`."""
        packed = PackedWords.from_words(words)
        prefixes, suffixes = (
            np.array(
                [packed.hash_affixes(length + 1, from_end) >> 32 for length in range(MAX_AFFIX_LENGTH)],
                np.uint32,
            )
            for from_end in (False, True)
        )
        signatures = _compute_signatures(*packed)
        trigram_counts = np.bitwise_count(signatures).sum(axis=0, dtype=np.uint8)
        return cls(packed.lengths, prefixes, suffixes, signatures, trigram_counts)

    def extend(self, words: Sequence[str]) -> SubstringHashes:
        """Return these hashes followed by those of `words`."""
        added = SubstringHashes.from_words(words)
        return SubstringHashes._make(
            np.concatenate([self[index], added[index]], axis=-1) for index in range(len(self))
        )

    def compute_similarity(self, first_ids: Ints, second_ids: Ints) -> Floats:
        """Return the trigram Dice coefficient of each pair of `first_ids` and `second_ids`.

        It is approximate, because the trigrams are hashed into the 128-bit `signatures`.
        """
        shared = sum(np.bitwise_count(row[first_ids] & row[second_ids]) for row in self.signatures)
        return shared * np.float32(2) / (self.trigram_counts[first_ids] + self.trigram_counts[second_ids])


@numba.njit(cache=True, nogil=True)
def _compute_signatures(code_points: CodePoints, starts: Ints) -> Hashes:
    """Return `SubstringHashes.signatures`. A word of one or two letters is padded to one trigram."""
    signatures, trigram = np.zeros((2, len(starts) - 1), np.uint64), np.empty(3, np.uint32)
    for word in range(len(starts) - 1):
        start, end = starts[word], min(starts[word + 1], starts[word] + _MAX_WORD_LENGTH)
        for position in range(start, min(max(end - 2, start + 1), end)):
            for offset in range(3):
                trigram[offset] = code_points[position + offset] if position + offset < end else 0
            bit = hash_letters(trigram) >> np.uint64(57)
            signatures[bit >> np.uint64(6), word] |= np.uint64(1) << (bit & np.uint64(63))
    return signatures
