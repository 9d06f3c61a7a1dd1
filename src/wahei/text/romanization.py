"""Romanization and phonetic keys, for comparing names and loanwords across scripts."""

import re
from collections.abc import Sequence

import numba
import numpy as np
from anyascii import anyascii

from wahei.utils.arrays import CodePoints, Ints, to_code_points
from wahei.utils.code_points import PackedWords, find_distinct_characters

_NON_ALPHANUMERIC = re.compile(r"[^a-z0-9\n]")
_SOFT_C = re.compile(r"c(?=[eiy])")
_CONSONANT_CLASSES = str.maketrans("cqgdbfvwzj", "kkktppppss", "aeiouyh")


def romanize_words(words: Sequence[str]) -> list[str]:
    """Return each of `words` transliterated to the characters a-z and 0-9."""
    code_points = to_code_points("\n".join(words))
    characters = find_distinct_characters(code_points)
    indices = np.zeros(int(code_points.max(initial=0)) + 1, np.int32)
    indices[to_code_points(characters)] = np.arange(len(characters))
    spellings = PackedWords.from_words(
        [_NON_ALPHANUMERIC.sub("", anyascii(letter).lower()) for letter in characters]
    )
    return _replace_characters(code_points, indices, *spellings).tobytes().decode().split("\n")


def compute_phonetic_keys(romanized_words: Sequence[str]) -> list[str]:
    """Return the consonant classes of each of `romanized_words`: `tktr` for `doctor` and `daktar`."""
    text = "\n".join(romanized_words).replace("x", "ks").replace("tion", "sn").replace("ch", "s")
    letters = np.frombuffer(_SOFT_C.sub("s", text).translate(_CONSONANT_CLASSES).encode(), np.uint8)
    is_kept = (letters < ord("a")) | (letters > ord("z")) | np.diff(letters, prepend=np.uint8(0)).astype(bool)
    return letters.compress(is_kept).tobytes().decode().split("\n")


@numba.njit(cache=True, nogil=True)
def _replace_characters(code_points: CodePoints, indices: Ints, letters: CodePoints, starts: Ints) -> Ints:
    """Return the bytes of `code_points`, each replaced by the packed ASCII word at its entry of `indices`."""
    size = 0
    for code_point in code_points:
        size += starts[indices[code_point] + 1] - starts[indices[code_point]]
    output, size = np.empty(size, np.uint8), 0
    for code_point in code_points:
        for position in range(starts[indices[code_point]], starts[indices[code_point] + 1]):
            output[size] = letters[position]
            size += 1
    return output
