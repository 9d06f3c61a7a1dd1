"""The features of a word that the aligner derives from its spelling."""

import zlib
from dataclasses import dataclass
from itertools import compress, count, repeat
from operator import ne
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from wahei.text.romanization import compute_phonetic_keys, romanize_words
from wahei.text.settings import TextSettings
from wahei.text.vocabulary import Vocabulary
from wahei.utils.arrays import Ints, to_code_points
from wahei.utils.code_points import find_distinct_characters

# A view groups words into terms by a prefix of this length. View 0 backs off to view 1.
VIEW_PREFIX_LENGTHS = (32, 4)
VIEW_COUNT = len(VIEW_PREFIX_LENGTHS)

LOWERCASE, CAPITALIZED, NUMBER, PUNCTUATION = range(4)
_MAX_SIGNATURE_LENGTH = 20
_HASH_MULTIPLIER = np.uint32(0x9E3779B1)


@dataclass(frozen=True)
class AlignerVocabulary:
    """Per-word arrays, indexed by word ID."""

    settings: TextSettings
    terms: tuple[list[str], ...]  # per view, by term ID
    term_ids: Ints  # (view, word); `len(terms[view])` stands for every unknown term
    shapes: Ints  # LOWERCASE, CAPITALIZED, NUMBER or PUNCTUATION
    lengths: Ints  # in romanized letters, which are comparable between scripts
    signatures: NDArray[np.uint64]  # (word, 2): bigram bit sets of the romanized word and its phonetic key
    hashes: Ints  # equal for identical words of any two vocabularies

    @classmethod
    def from_vocabulary(
        cls, vocabulary: Vocabulary, known_terms: tuple[list[str], ...] | None = None
    ) -> AlignerVocabulary:
        """Return the features of the words of `vocabulary`.

        Terms are numbered as in `known_terms` if that is given, and otherwise by first appearance.
        """
        settings = vocabulary.settings
        words, keys = (
            (vocabulary.words, vocabulary.keys) if settings.tokenised else _strip_punctuation(vocabulary)
        )
        terms, term_ids = [], np.empty((VIEW_COUNT, len(words)), np.int32)
        for view, length in enumerate(VIEW_PREFIX_LENGTHS):
            prefixes = [key[:length] for key in keys]
            ids = dict(
                zip(known_terms[view] if known_terms else dict.fromkeys(prefixes), count(), strict=False)
            )
            terms.append(list(ids))
            term_ids[view] = np.fromiter(map(ids.get, prefixes, repeat(len(ids)), strict=False), np.int32)
        shapes = np.fromiter(map(_classify_shape, words), np.int8, len(words))
        latin = romanize_words(words) if words else []
        consonants = compute_phonetic_keys(latin) if words else []
        # Digits of any script are romanized, so "১৯৪৭" is identical to "1947".
        identities = (
            spelling if shape == NUMBER else key
            for key, spelling, shape in zip(keys, latin, shapes.tolist(), strict=True)
        )
        return cls(
            settings,
            tuple(terms),
            term_ids,
            shapes,
            np.fromiter(map(len, latin), np.int32, len(words)),
            np.column_stack([_compute_signatures(latin), _compute_signatures(consonants)]),
            np.fromiter((zlib.crc32(text.encode()) for text in identities), np.uint32, len(words)),
        )

    def __len__(self) -> int:
        return len(self.shapes)


def _strip_punctuation(vocabulary: Vocabulary) -> tuple[list[str], list[str]]:
    """Return the words and keys of `vocabulary` without outer punctuation, except `settings.letters`."""
    characters = find_distinct_characters(to_code_points("".join(vocabulary.words)))
    punctuation = "".join(set(regex.findall(r"\p{P}", characters)) - set(vocabulary.settings.letters))
    words, keys = [word.strip(punctuation) or word for word in vocabulary.words], list(vocabulary.keys)
    changed_ids = list(compress(count(), map(ne, words, vocabulary.words, strict=True)))
    changed_words = Vocabulary([words[word_id] for word_id in changed_ids], vocabulary.settings)
    for word_id, key in zip(changed_ids, changed_words.keys, strict=True):
        keys[word_id] = key
    return words, keys


def _classify_shape(word: str) -> int:
    if word[:1].isdigit():
        return NUMBER
    if word[:1].isupper():
        return CAPITALIZED
    return LOWERCASE if word[:1].isalpha() or any(map(str.isalnum, word)) else PUNCTUATION


def _compute_signatures(ascii_words: list[str]) -> NDArray[Any]:
    """Return for each word a 64-bit set of its hashed bigrams, the first of which starts with a boundary."""
    characters = np.array(ascii_words, f"S{_MAX_SIGNATURE_LENGTH}").view(np.uint8)
    signatures = np.zeros(len(ascii_words), np.uint64)
    previous = np.zeros(len(ascii_words), np.uint32)
    for column in characters.reshape(-1, _MAX_SIGNATURE_LENGTH).T:
        current = column.astype(np.uint32)
        mixed = (previous << 8 | current) * _HASH_MULTIPLIER
        bits = (mixed ^ mixed >> 15) * _HASH_MULTIPLIER >> 26
        signatures |= (current > 0).astype(np.uint64) << bits.astype(np.uint64)
        previous = current
    return signatures
